// Reads, writes and lists files through Go's standard library. With the argument "escape", tries to leave its folder.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func escape() {
	check(os.Symlink("../tmp", "/out"))
	for _, path := range []string{"../tmp", "/data/../../tmp", "/out", "/out/"} {
		if _, err := os.ReadDir(path); err == nil {
			fmt.Println("listed", path)
		}
		if os.WriteFile(path+"/planted", nil, 0o666) == nil {
			fmt.Println("wrote in", path)
		}
	}
	fmt.Println("done")
}

func useFiles() {
	poem := must(os.ReadFile("/data/poem.txt"))
	check(os.MkdirAll("/made/deep", 0o777))
	check(os.WriteFile("/made/loud.txt", []byte(strings.ToUpper(string(poem))), 0o666))
	check(os.Rename("/made/loud.txt", "/made/deep/loud.txt"))
	check(os.Remove("/data/stale.txt"))

	log := must(os.OpenFile("/data/poem.txt", os.O_WRONLY|os.O_APPEND, 0))
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		must(fmt.Fprintln(log, ">", lines.Text()))
	}
	check(log.Close())

	patched := must(os.Create("/made/patched"))
	must(patched.WriteAt([]byte("far away"), 10))
	check(patched.Truncate(13))
	check(patched.Close())

	check(os.Symlink("deep/loud.txt", "/made/link"))
	fmt.Println(must(os.Readlink("/made/link")), len(must(os.ReadFile("/made/link"))))
	check(os.Chtimes("/made/patched", time.Unix(1e9, 0), time.Unix(1e9, 0)))
	fmt.Println(must(os.Stat("/made/patched")).ModTime().Unix())

	_, err := os.Open("/missing")
	fmt.Println(errors.Is(err, fs.ErrNotExist), errors.Is(os.Mkdir("/made", 0o777), fs.ErrExist))

	// More entries than one call can list.
	check(os.Mkdir("/many", 0o777))
	for i := range 200 {
		check(os.WriteFile(fmt.Sprintf("/many/%060d", i), nil, 0o666))
	}
	fmt.Println(len(must(os.ReadDir("/many"))))
	check(os.RemoveAll("/many"))

	check(filepath.WalkDir("/", func(path string, entry fs.DirEntry, err error) error {
		fmt.Println(path, entry.Type())
		return err
	}))
}

func sleepInGoroutines() {
	start := time.Now()
	slept := make(chan bool)
	for _, duration := range []time.Duration{5 * time.Millisecond, 20 * time.Millisecond} {
		go func() {
			time.Sleep(duration)
			slept <- time.Since(start) >= duration
		}()
	}
	fmt.Println(<-slept, <-slept)
}

func main() {
	if os.Args[1] == "escape" {
		escape()
		return
	}
	fmt.Println(os.Args[1:], os.Getenv("GREETING"), rand.Uint64() != rand.Uint64())
	useFiles()
	sleepInGoroutines()
	fmt.Fprintln(os.Stderr, "goodbye")
	os.Exit(3)
}
