package main

import "os"

var Args = 5

//go:noinline
func visit() int { return Args }

func main() {
	Args += len(os.Args)
	visit()
}
