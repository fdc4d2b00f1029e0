// Does everything that makes a Go program's instruction count differ from run to run.
package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"time"
)

func countWords() (first string, total int) {
	counts := map[string]int{}
	words := bufio.NewScanner(os.Stdin)
	words.Split(bufio.ScanWords)
	for words.Scan() {
		counts[words.Text()]++
	}
	for word, count := range counts { // in a random order
		if total == 0 {
			first = word
		}
		total += count
	}
	return first, total
}

func makeGarbage(results chan<- int) {
	var kept [][]byte
	for range 40 {
		kept = append(kept[len(kept)/2:], make([]byte, rand.IntN(1<<17)))
		time.Sleep(time.Duration(rand.IntN(1000)) * time.Microsecond)
	}
	results <- len(kept[0])
}

func race() (ticks, sum int) {
	results := make(chan int)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() { makeGarbage(results) })
	}
	go func() {
		workers.Wait()
		close(results)
	}()
	for ticker := time.Tick(time.Millisecond); ; {
		select {
		case <-ticker:
			ticks++
		case result, more := <-results:
			if !more {
				return ticks, sum
			}
			sum += result
		}
	}
}

func spin() (turns int) {
	for start := time.Now(); time.Since(start) < 2*time.Millisecond; {
		turns++
	}
	return turns
}

func main() {
	first, total := countWords()
	ticks, sum := race()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf("words=%d first=%s ticks=%d sum=%d turns=%d collections=%d\n", total, first, ticks, sum, spin(), memory.NumGC)

	os.WriteFile("/note", []byte(first), 0o644)
	if note, err := os.Stat("/note"); err == nil {
		fmt.Println("written", note.ModTime().UTC())
	}
}
