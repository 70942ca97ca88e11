package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

// format is the value of --output.
type format string

const formatJSON format = "json"

func (f *format) addFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().VarP(f, "output", "o", "json, in place of text for people")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{string(formatJSON)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) String() string { return string(*f) }

func (*format) Type() string { return "format" }

func (f *format) Set(text string) error {
	if *f = format(strings.ToLower(text)); *f != formatJSON {
		return errors.New("the only format is json")
	}
	return nil
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printTable prints rows, the first of them the headings, as kubectl does.
func printTable(cmd *cobra.Command, rows [][]string) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = cmp.Or(row[i], "-")
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
