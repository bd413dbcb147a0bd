// Each t_ function that returns gives one more than it was given.
package main

import (
	"fmt"
	"runtime"
	"time"
)

//go:noinline
func t_grows(x int) int {
	var room [64]int
	room[x%64] = x
	if x == 0 {
		runtime.GC()
		return 1
	}
	return t_grows(x-1) + room[x%64] - x + 1
}

//go:noinline
func t_sleeps(x int) int {
	time.Sleep(time.Duration(x%5) * time.Millisecond)
	runtime.Gosched()
	return x + t_grows(19) - 19
}

//go:noinline
func t_panics(x int) int {
	if x%2 == 0 {
		panic(x)
	}
	return x + 1
}

//go:noinline
func t_recovers(x int) (result int) {
	defer func() {
		if recover() != nil {
			result = x + 1
		}
	}()
	return t_panics(x)
}

// A traceback starts with the goroutine's number.
//
//go:noinline
func introduce() (number int) {
	text := make([]byte, 64)
	time.Sleep(time.Millisecond)
	fmt.Sscanf(string(text[:runtime.Stack(text, false)]), "goroutine %d", &number)
	return
}

func main() {
	results := make(chan int)
	sum := 0
	for x := 0; x < 20; x++ {
		go func(x int) {
			introduce()
			results <- t_sleeps(x) + t_recovers(x)
		}(x)
	}
	for x := 0; x < 20; x++ {
		sum += <-results
	}
	fmt.Println("sum", sum)
}
