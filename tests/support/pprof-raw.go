// Prints the pprof profile on standard input as `go tool pprof -raw` does, with the same parser.
package main

import (
	"fmt"
	"log"
	"os"

	"raw/profile"
)

func main() {
	parsed, err := profile.Parse(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(parsed)
}
