package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tidemark-audit/tidemark/audit/config"
	"github.com/tidemark-audit/tidemark/audit/settings"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// settingFlag is the flag of a table setting. It is in values only if it was given.
type settingFlag struct {
	settings.Setting
	values settings.Values
}

func (f settingFlag) Type() string   { return "string" }
func (f settingFlag) String() string { return f.values[f.Key] }

func (f settingFlag) Set(value string) error {
	if value = strings.TrimSpace(value); f.List && f.values[f.Key] != "" {
		value = f.values[f.Key] + "," + value
	}
	f.values[f.Key] = value
	return f.Check(value)
}

// tableFlags adds a flag for each table setting.
func tableFlags(cmd *cobra.Command) settings.Values {
	values := settings.Values{}
	cmd.Flags().SortFlags = false
	for _, s := range settings.All {
		cmd.Flags().Var(settingFlag{s, values}, string(s.Key), s.Usage)
	}
	return values
}

// parsedFlag is a flag whose value is checked as it is read.
type parsedFlag[T any] struct {
	value T
	text  string
	parse func(string) (T, error)
}

func (f *parsedFlag[T]) Type() string   { return "string" }
func (f *parsedFlag[T]) String() string { return f.text }

func (f *parsedFlag[T]) Set(text string) (err error) {
	f.text = text
	f.value, err = f.parse(text)
	return err
}

// addParsed adds a flag. Without an initial text, its value is zero until it is given.
func addParsed[T any](cmd *cobra.Command, name, initial, usage string, parse func(string) (T, error)) *T {
	f := &parsedFlag[T]{parse: parse}
	if initial != "" {
		_ = f.Set(initial)
	}
	cmd.Flags().Var(f, name, usage)
	return &f.value
}

func formatFlag(cmd *cobra.Command) *export.Format {
	return addParsed(cmd, "format", "table", "how to write the result: `table|csv|json`", export.ParseFormat)
}

func noAuthFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("no-auth", false, "listen beyond loopback although there is no auth, so that anyone there can read")
}

func budgetFlag(cmd *cobra.Command) *int64 {
	return addParsed(cmd, "budget", "", "the `size` that one pass reads of one table's data, such as 10GB (default: no limit)", config.ParseBudget)
}

// jsonFlag is --format for a result that is no table of rows.
func jsonFlag(cmd *cobra.Command) *bool {
	return addParsed(cmd, "format", "table", "how to write the result: `table|json`", func(text string) (bool, error) {
		if format, err := export.ParseFormat(text); err == nil && format != export.CSV {
			return format == export.JSON, nil
		}
		return false, fmt.Errorf("%q is not a format: use table or json", text)
	})
}
