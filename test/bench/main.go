// Command bench measures Postern's CPU per call, Redis's included, beside
// servers hand-written on two MCP libraries and beside nginx as a plain proxy.
// It needs Linux. Run it with `make bench`.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

type options struct {
	root     string
	pick     *regexp.Regexp
	duration time.Duration
	rounds   int
	chart    string
}

func main() {
	log.SetFlags(0)
	o := options{pick: regexp.MustCompile("")}
	flag.StringVar(&o.root, "root", ".", "the repository, with its programs built into bin/")
	flag.Func("run", "only the scenarios whose names match this `regexp`", func(pattern string) (err error) {
		o.pick, err = regexp.Compile(pattern)
		return err
	})
	flag.DurationVar(&o.duration, "duration", time.Second, "of each timed run, in whole seconds")
	flag.IntVar(&o.rounds, "rounds", 3, "timed runs of each subject, of which the median counts")
	flag.StringVar(&o.chart, "svg", "", "also draw the comparisons with peers into this `file`")
	list := flag.Bool("list", false, "name the scenarios and end")
	flag.Parse()

	picked := slices.DeleteFunc(scenarios(), func(s scenario) bool { return !o.pick.MatchString(s.name) })
	switch {
	case len(picked) == 0:
		log.Fatalf("no scenario matches %q; see -list", o.pick)
	case o.duration < time.Second || o.duration%time.Second != 0 || o.rounds < 1:
		log.Fatal("-duration takes whole seconds, and -rounds at least 1")
	case *list:
		for _, s := range picked {
			fmt.Printf("%-18s %s\n", s.name, s.about)
		}
	default:
		if err := run(o, picked); err != nil {
			log.Fatal(err)
		}
	}
}

func run(o options, picked []scenario) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := newLab(ctx, o)
	if err != nil {
		return err
	}
	defer l.close()

	var results []result
	for _, s := range picked {
		log.Printf("%s: %s", s.name, s.about)
		r, err := l.run(s)
		if err != nil {
			printReport(os.Stdout, o, results)
			return fmt.Errorf("%s: %w", s.name, err)
		}
		results = append(results, r)
	}
	printReport(os.Stdout, o, results)
	if o.chart != "" {
		return os.WriteFile(o.chart, drawChart(results), 0o644)
	}
	return nil
}
