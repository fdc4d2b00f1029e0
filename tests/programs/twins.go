// Pairs of functions that differ only in constants, which `wasm-opt -Oz` merges. They recurse until the stack must grow.
package main

import "fmt"

var (
	kept  []byte
	steps [4]func(int) int
)

func keepsLittle(depth int) int {
	kept = make([]byte, 64)
	return next(0, depth)
}

func keepsMuch(depth int) int {
	kept = make([]byte, 256)
	return next(1, depth)
}

func wide(depth int) int {
	var frame [3000]int
	frame[depth] = next(3, depth)
	return frame[depth/2]
}

func wider(depth int) int {
	var frame [3000]int
	frame[depth] = next(2, depth)
	return frame[depth/2]
}

//go:noinline
func next(step, depth int) int {
	if depth == 0 {
		return 0
	}
	return steps[step](depth - 1)
}

func main() {
	steps = [4]func(int) int{keepsMuch, keepsLittle, wide, wider}
	done := make(chan int)
	for _, first := range steps[:3] {
		go func() { done <- first(99) }()
		fmt.Println(<-done)
	}
}
