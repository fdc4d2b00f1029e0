// Its random numbers make its instruction count vary, unless it runs deterministically.
package main

import (
	"fmt"
	"math/rand"
	"time"
)

const passes = 1

//go:noinline
func checksum(seed int) int {
	for round := range 1000 {
		seed = seed*31 + round
	}
	return seed
}

func main() {
	table := map[int]int{}
	for range 500 + rand.Intn(100) {
		table[rand.Intn(1000)] = time.Now().Nanosecond()
	}
	sum := 0
	for key := range table {
		for range passes {
			sum += checksum(key)
		}
	}
	fmt.Println(sum != 0)
}
