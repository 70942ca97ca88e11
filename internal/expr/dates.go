package expr

import (
	"fmt"
	"time"

	"github.com/itchyny/gojq"
)

// function adds a jq function. gojq wants a failure as the result.
func function(name string, arity int, call func(input any, args []any) (any, error)) gojq.CompilerOption {
	return gojq.WithFunction(name, arity, arity, func(input any, args []any) any {
		result, err := call(input, args)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return result
	})
}

// Dates are "YYYY-MM-DD" strings. They are counted in UTC, where every day is
// equally long; only today and localDate need the gateway's zone.
func dateFunctions(now func() time.Time) []gojq.CompilerOption {
	today := func() string { return now().Format(time.DateOnly) }
	onDate := func(name string, call func(time.Time) any) gojq.CompilerOption {
		return function(name, 0, func(input any, _ []any) (any, error) {
			date, err := toDate(input)
			return call(date), err
		})
	}
	return []gojq.CompilerOption{
		function("today", 0, func(any, []any) (any, error) { return today(), nil }),
		function("daysAgo", 1, func(_ any, args []any) (any, error) { return shift(today(), args[0], -1) }),
		function("addDays", 1, func(input any, args []any) (any, error) { return shift(input, args[0], 1) }),
		onDate("weekday", func(date time.Time) any { return weekday(date) }),
		onDate("startOfWeek", func(date time.Time) any { return date.AddDate(0, 0, 1-weekday(date)).Format(time.DateOnly) }),
		onDate("startOfMonth", func(date time.Time) any { return date.AddDate(0, 0, 1-date.Day()).Format(time.DateOnly) }),
		function("daysBetween", 2, func(_ any, args []any) (any, error) {
			from, err := toDate(args[0])
			if err != nil {
				return nil, err
			}
			to, err := toDate(args[1])
			return int((to.Unix() - from.Unix()) / (24 * 60 * 60)), err
		}),
		function("localDate", 0, func(input any, _ []any) (any, error) {
			text, _ := input.(string)
			moment, err := time.Parse(time.RFC3339, text)
			return moment.In(now().Location()).Format(time.DateOnly), err
		}),
	}
}

// weekday counts from Monday, which is 1.
func weekday(date time.Time) int { return (int(date.Weekday())+6)%7 + 1 }

// toDate also takes the date that starts a timestamp.
func toDate(value any) (time.Time, error) {
	text, _ := value.(string)
	date, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	if err != nil {
		return date, fmt.Errorf("%s is not a date in the form YYYY-MM-DD", gojq.Preview(value))
	}
	return date, nil
}

func shift(from, days any, direction int) (any, error) {
	date, err := toDate(from)
	if err != nil {
		return nil, err
	}
	count, err := toWhole(days, 1_000_000)
	return date.AddDate(0, 0, direction*count).Format(time.DateOnly), err
}
