package lab

import (
	"errors"
	"flag"
	"strconv"
)

// count is a flag whose value is at least 1.
type count int

// CountFlag declares a flag whose value is at least 1.
func CountFlag(flags *flag.FlagSet, name string, value int, usage string) *int {
	flags.Var((*count)(&value), name, usage)
	return &value
}

func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("expected a positive number")
	}
	*c = count(n)
	return nil
}
