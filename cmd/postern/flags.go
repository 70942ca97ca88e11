package main

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/postern-mcp/postern/internal/keys"
)

// slots is the value of --max-keys-per-account.
type slots int

func addSlotsFlag(flags *pflag.FlagSet, value *int, usage string) {
	*value = keys.DefaultLimit
	flags.Var((*slots)(value), "max-keys-per-account", usage)
}

func (s *slots) String() string { return strconv.Itoa(int(*s)) }

func (*slots) Type() string { return "int" }

func (s *slots) Set(text string) error {
	count, err := strconv.ParseInt(text, 10, 32)
	if *s = slots(count); err != nil || count < 1 {
		return errors.New("must be a whole number, at least 1")
	}
	return nil
}
