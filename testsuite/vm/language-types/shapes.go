// Each function prints, as the compiler sees it, what shapes-go.stp prints for it.
package main

import (
	"fmt"
	"strings"
)

type Name string
type Count int16
type Deep struct{ Depth, Only int }
type Inner struct {
	Deep
	Both int32
}
type Linked struct {
	*Linked
	Depth, Both int
}
type Outer struct {
	Inner
	*Linked
	Name  Name
	Count Count
	Rows  []Deep
	Call  func()
}

//go:noinline
func records(o *Outer, numbers []int16) {
	fmt.Println("records", o.Only, o.Depth, o.Inner.Depth, o.Inner.Both, o.Count, o.Rows[1].Only,
		numbers[2], len(numbers), 0, 1, "error")
}

//go:noinline
func text(s string, name Name, pointer *string, o *Outer) {
	t := func(s string) string { return strings.ReplaceAll(s, "\x00", "\\000") }
	fmt.Printf("text %s|%s|%s|%s|%s\n", t(s), t(string(name)), t(*pointer), t(string(o.Name)), t(s))
	fmt.Printf("text s=\"%s\" name=\"%s\" pointer=\"%s\"\n", t(s), t(s), t(s))
}

func main() {
	o := Outer{Inner{Deep{1, 2}, 3}, &Linked{nil, 4, 5}, "", -6, []Deep{{7, 8}, {9, 10}}, nil}
	records(&o, []int16{1, 2, -3, 4}[:3])
	for _, s := range []string{"", "plain", "a\x00b"} {
		o.Name = Name(s)
		text(s, Name(s), &s, &o)
	}
}
