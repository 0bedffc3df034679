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
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// experiment is a subcommand. Its define declares its flags, and returns the function that runs it.
type experiment struct {
	name, summary string
	define        func(*flag.FlagSet) func(context.Context, *lab.Lab) error
}

var experiments = []experiment{
	{"scan", "aggregates over warm local tables", defineScan},
	{"tpch", "22 queries derived from TPC-H, beside PostgreSQL and DuckDB", defineTPCH},
	{"workload", "a folder of tables and queries, such as the official TPC-DS, beside DuckDB", defineWorkload},
	{"events", "sorts, windows, groups and joins over web events with skewed strings, beside DuckDB", defineEvents},
	{"transfer", "COPY into a table, and wide rows out of one", defineTransfer},
	{"async", "one query over slow shards, beside postgres_fdw", defineAsync},
	{"shards", "reads, lookups and COPY over four shards, beside postgres_fdw and the shards themselves", defineShards},
	{"spread", "create_distributed_table on a loaded table, beside COPY into one PostgreSQL", defineSpread},
	{"rebalance", "adding one shard server and draining another, under pgbench", defineRebalance},
	{"replica", "a subscription's first copy, lag, sums and memory, beside PostgreSQL", defineReplica},
	{"commit", "updates of two shards in one transaction, atomic or not, beside postgres_fdw", defineCommit},
	{"home", "lookups and two-shard commits with a home and without, and takeovers under pgbench", defineHome},
	{"routed", "pgbench's select-only script on a distributed table, beside PgBouncer", defineRouted},
	{"tpcc", "a load derived from TPC-C, local or distributed, beside one PostgreSQL", defineTPCC},
	{"scatter", "a query of many shards behind a slow network, beside a query of one", defineScatter},
	{"traffic", "the round trips and rows that an application's statements cost on distributed tables", defineTraffic},
	{"cache", "peak memory while loading and scanning tables larger than the page cache", defineCache},
	{"pgbench", "pgbench's select-only and TPC-B scripts, in each protocol mode", definePgbench},
	{"oltp", "lookups, short ranges, IN lists, ORs of ranges, updates and inserts on a million rows", defineOLTP},
	{"steady", "rate, memory and disk during a long TPC-B run beside a looping scan", defineSteady},
	{"queue", "a job queue, and one key that is deleted and inserted, over many cycles", defineQueue},
	{"snapshot", "updates beside an idle REPEATABLE READ transaction, in little memory", defineSnapshot},
	{"large", "transactions many times larger than their memory", defineLarge},
	{"wide", "memory and start-up time with a table of 200 columns and a long text", defineWide},
	{"reclaim", "how soon TRUNCATE, DROP and VACUUM FULL give back the disk", defineReclaim},
	{"partitions", "creating, indexing and dropping thousands of partitions", definePartitions},
	{"search", "jsonb containment, full-text search and LIKE through inverted indexes", defineSearch},
	{"mixed", "rate, memory and disk during a long run of a queue, updates and scans, with a snapshot held", defineMixed},
}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal("tributary-bench: ", err)
	}
}

// chooseExperiment returns no definition if it has printed the help that was asked for.
func chooseExperiment(name string) (experiment, error) {
	if i := slices.IndexFunc(experiments, func(e experiment) bool { return e.name == name }); i >= 0 {
		return experiments[i], nil
	} else if strings.HasSuffix(name, ".toml") || slices.Contains(builtInSweeps(), name) {
		return sweepExperiment(name)
	}
	log.Print("Usage: tributary-bench EXPERIMENT [options]\n\n")
	all := slices.Clone(experiments)
	for _, name := range builtInSweeps() {
		e, err := sweepExperiment(name)
		all = append(all, e)
		if err != nil {
			return e, err
		}
	}
	for _, e := range append(all, experiment{name: "FILE.toml", summary: "your own set-up, queries and settings to sweep"}) {
		log.Printf("  %-10s %s", e.name, e.summary)
	}
	log.Print("\nRun \"tributary-bench EXPERIMENT --help\" for the options.")
	if slices.Contains([]string{"help", "h"}, strings.TrimLeft(name, "-")) {
		return experiment{}, nil
	}
	return experiment{}, errors.New("name one of the experiments")
}

func run(args []string) error {
	chosen, err := chooseExperiment(append(args, "")[0])
	if chosen.define == nil {
		return err
	}
	l := &lab.Lab{Report: report.New(args)}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	flags.StringVar(&l.Binary, "tributary", "", "the tributary `program` (default: built from this source tree, or else found on the PATH)")
	flags.IntVar(&l.PostgresMajor, "postgres", 18,
		"PostgreSQL's major `version`; TRIBUTARY_PG_PREFIX may name a folder that holds <version>/bin")
	flags.Func("c", "a `name=value` setting for Tributary; may be repeated", func(setting string) error {
		l.Settings = append(l.Settings, setting)
		return nil
	})
	flags.StringVar(&l.Profile, "cpuprofile", "", "write Tributary's CPU profile to this `file`")
	flags.Uint64Var(&l.Report.Seed, "seed", 1, "the `number` that decides a sweep's jitter, stalls and scripts")
	asJSON := flags.Bool("json", false, "print every sample as JSON")
	csvPath := flags.String("csv", "", "write every sample to this `file`")
	plotPath := flags.String("plot", "", "draw the results in this `file`, which ends in .svg, .png or .pdf")
	flags.DurationVar(&l.Link.Latency, "latency", 0, "add this much to each round trip to a shard")
	flags.Float64Var(&l.Link.Bandwidth, "bandwidth", 0, "limit each shard to this many `megabytes` a second")
	measure := chosen.define(flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	} else if *plotPath != "" && !slices.Contains([]string{".svg", ".png", ".pdf"}, filepath.Ext(*plotPath)) {
		return errors.New("the plot's name must end in .svg, .png or .pdf")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := errors.Join(measure(ctx, l), l.Close()); err != nil || len(l.Report.Measures) == 0 {
		return err
	}
	l.Report.Summarize()
	if *csvPath != "" {
		err = l.Report.WriteCSV(*csvPath)
	}
	if *plotPath != "" {
		err = errors.Join(err, l.Report.WritePlot(*plotPath))
	}
	if *asJSON {
		return errors.Join(err, l.Report.WriteJSON(os.Stdout))
	}
	return errors.Join(err, l.Report.WriteTable(os.Stdout))
}
