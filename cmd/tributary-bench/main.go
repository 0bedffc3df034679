// Command tributary-bench measures Tributary beside PostgreSQL. It starts every server that it uses,
// alternates between them from run to run, and fails if their answers differ.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// experiment is a subcommand. Its define declares its flags, and returns the function that runs it.
type experiment struct {
	name, summary string
	define        func(*flag.FlagSet) func(context.Context, *lab) error
}

var experiments = []experiment{
	{"scan", "aggregates over warm local tables", defineScan},
	{"tpch", "22 queries derived from TPC-H, beside PostgreSQL and DuckDB", defineTPCH},
	{"async", "one query over slow shards, beside postgres_fdw", defineAsync},
	{"shards", "reads, lookups and COPY over four shards, beside postgres_fdw and the shards themselves", defineShards},
	{"cache", "peak memory while loading and scanning tables larger than the page cache", defineCache},
	{"pgbench", "pgbench's select-only and TPC-B scripts, in each protocol mode", definePgbench},
	{"steady", "rate, memory and disk during a long TPC-B run beside a looping scan", defineSteady},
}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal("tributary-bench: ", err)
	}
}

func run(args []string) error {
	i := slices.IndexFunc(experiments, func(e experiment) bool { return len(args) > 0 && e.name == args[0] })
	if i < 0 {
		log.Print("Usage: tributary-bench EXPERIMENT [options]\n\n")
		for _, e := range experiments {
			log.Printf("  %-8s %s", e.name, e.summary)
		}
		log.Print("\nRun \"tributary-bench EXPERIMENT --help\" for the options.")
		if len(args) > 0 && slices.Contains([]string{"help", "h"}, strings.TrimLeft(args[0], "-")) {
			return nil
		}
		return errors.New("name one of the experiments")
	}

	l := &lab{report: newReport(args)}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	flags.StringVar(&l.binary, "tributary", "", "the tributary `program` (default: built from this source tree, or else found on the PATH)")
	flags.IntVar(&l.postgresMajor, "postgres", 18, "PostgreSQL's major `version`; TRIBUTARY_PG_PREFIX may name a folder that holds <version>/bin")
	flags.Func("c", "a `name=value` setting for Tributary; may be repeated", func(setting string) error {
		l.settings = append(l.settings, setting)
		return nil
	})
	flags.StringVar(&l.profile, "cpuprofile", "", "write Tributary's CPU profile to this `file`")
	asJSON := flags.Bool("json", false, "print every sample as JSON")
	measure := experiments[i].define(flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := errors.Join(measure(ctx, l), l.close()); err != nil || len(l.report.Measures) == 0 {
		return err
	}
	if *asJSON {
		return l.report.writeJSON(os.Stdout)
	}
	return l.report.writeTable(os.Stdout)
}

// count is a flag whose value is at least 1.
type count int

func countFlag(flags *flag.FlagSet, name string, value int, usage string) *int {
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
