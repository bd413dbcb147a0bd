// Makes system calls on each kind of stack that Go has.
package main

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

//go:noinline
func descend(depth int) int {
	var room [1000]byte
	room[depth] = 1
	if depth == 0 {
		return syscall.Getppid()
	}
	return descend(depth-1) + int(room[depth/2])
}

//go:noinline
func shallow(done chan int) { done <- descend(1) }

//go:noinline
func deep(done chan int) { done <- descend(900) }

//go:noinline
func signalled() {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGUSR1)
	runtime.LockOSThread()
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGUSR1)
	<-caught
}

var kept []byte

//go:noinline
func allocate() { kept = make([]byte, 200<<20) }

func main() {
	done := make(chan int)
	go shallow(done)
	<-done
	go deep(done)
	<-done
	signalled()
	allocate()
	time.Sleep(time.Millisecond)
}
