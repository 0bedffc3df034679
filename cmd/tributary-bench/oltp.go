package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/fdw/pgtest"
)

//go:embed oltp
var oltpFiles embed.FS

// oltp runs short transactions on one table, each kind by itself.
type oltp struct {
	pgbench
	rows      *int
	templates *template.Template
}

func defineOLTP(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	b := &oltp{pgbench: pgbench{clients: lab.CountFlag(flags, "clients", 8, "concurrent clients")}, rows: lab.CountFlag(flags, "rows", 1_000_000, "rows in the table")}
	duration := lab.CountFlag(flags, "seconds", 5, "the length of each run")
	runs := lab.CountFlag(flags, "runs", 3, "runs of each script in each mode")
	names := flags.String("scripts", "read_only,in_list,or_ranges,read_write,update_key,insert", "the scripts to run")
	modes := flags.String("modes", "simple,prepared", "the protocol modes")
	return func(ctx context.Context, l *lab.Lab) error {
		installation, findErr := pgtest.Find(l.PostgresMajor)
		dir, dirErr := l.TempDir()
		var err error
		b.templates, err = template.ParseFS(oltpFiles, "oltp/*.sql")
		if err = errors.Join(findErr, dirErr, err); err != nil {
			return err
		}
		b.program = filepath.Join(installation.Bin, "pgbench")
		peers, err := b.load(ctx, l)
		if err != nil {
			return err
		}
		// The answers are compared first, since timed runs leave the tables different.
		for name := range strings.SplitSeq(*names, ",") {
			script, err := b.text(name)
			if err != nil {
				return err
			} else if err := errors.Join(os.WriteFile(filepath.Join(dir, name), []byte(script), 0o600), compareScript(ctx, script, peers)); err != nil {
				return err
			}
		}
		if _, err := sameAnswer(ctx, "SELECT count(*), sum(id::bigint * k % 1000), sum(ascii(body) * id::bigint) FROM entry", peers); err != nil {
			return err
		}
		for name := range strings.SplitSeq(*names, ",") {
			for mode := range strings.SplitSeq(*modes, ",") {
				if err := lab.InTurn(*runs, peers, func(p *lab.Peer) error { return b.time(ctx, l, p, filepath.Join(dir, name), mode, *duration) }); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func (b *oltp) text(name string) (string, error) {
	var out strings.Builder
	err := b.templates.ExecuteTemplate(&out, name+".sql", nil)
	return strings.NewReplacer(":rows", strconv.Itoa(*b.rows), ":clients", strconv.Itoa(*b.clients)).Replace(out.String()), err
}

func (b *oltp) load(ctx context.Context, l *lab.Lab) ([]*lab.Peer, error) {
	schema, err := b.text("schema")
	if err != nil {
		return nil, err
	}
	peers, err := l.StartRivals(ctx)
	if err != nil {
		return nil, err
	}
	log.Print("loading")
	if err := lab.InTurn(1, peers, lab.Running(ctx, schema)); err != nil {
		return nil, err
	}
	return peers, lab.SettleAll(ctx, peers...)
}

// time runs a script, and checks that the table shows every acknowledged transaction, through each index too.
func (b *oltp) time(ctx context.Context, l *lab.Lab, p *lab.Peer, path, mode string, duration int) error {
	name := filepath.Base(path)
	rows, sum, err := entryTotals(ctx, p)
	if err != nil {
		return err
	}
	result, err := b.measure(ctx, p, duration, "-f", path, "-M", mode, "--max-tries", "5")
	if err != nil {
		return err
	}
	log.Printf("%s, %s, %s: %.0f tps", name, mode, p.System, result.rate)
	l.Report.Add(name+", "+mode, report.PerSecond, p.System, result.rate)
	rowsNow, sumNow, err := entryTotals(ctx, p)
	switch name {
	case "insert":
		rows, sum = rows+result.processed, sumNow
	case "update_key":
		sum += result.processed
	case "read_write":
		sum = sumNow
	}
	if err == nil && (rowsNow != rows || sumNow != sum || result.failed > 0) {
		err = fmt.Errorf("%s: %s left %d rows whose keys add up to %d, not %d and %d, and %d transactions failed", p.System, name, rowsNow, sumNow, rows, sum, result.failed)
	}
	return cmp.Or(err, p.Settle(ctx))
}

// entryTotals counts the rows and sums their keys, by a scan and through the secondary index.
func entryTotals(ctx context.Context, p *lab.Peer) (rows, sum int, err error) {
	const totals = "SELECT count(*), sum(k) FROM entry WHERE k > 0"
	scanned, _, scanErr := p.Query(ctx, "SET LOCAL enable_indexscan = off; "+totals)
	indexed, _, err := p.Query(ctx, "SET LOCAL enable_seqscan = off; "+totals)
	if err = cmp.Or(scanErr, err); err != nil {
		return 0, 0, err
	} else if scanned != indexed {
		return 0, 0, fmt.Errorf("%s: the table has %s, and its index %s", p.System, scanned, indexed)
	}
	_, err = fmt.Sscanf(scanned, "%d|%d", &rows, &sum)
	return rows, sum, err
}

var (
	scriptVariable = regexp.MustCompile(`\B:\w+`)
	scriptRandom   = regexp.MustCompile(`random\(([^,]+), ([^)]+)\)`)
)

// compareScript runs a pgbench script, which has a command on each line, with the same random values on every peer.
func compareScript(ctx context.Context, script string, peers []*lab.Peer) error {
	const rounds = 20
	values := map[string]string{":client_id": "0"}
	for line := range strings.Lines(strings.Repeat(script+"\n", rounds)) {
		line = scriptVariable.ReplaceAllStringFunc(line, func(name string) string { return cmp.Or(values[name], name) })
		assignment, assigns := strings.CutPrefix(line, `\set `)
		name, value, _ := strings.Cut(assignment, " ")
		if assigns { // the servers do the arithmetic
			line = "SELECT " + scriptRandom.ReplaceAllString(value, fmt.Sprintf("($1 + %d %% ($2 - $1 + 1))", rand.Int32()))
		}
		answer, err := sameAnswer(ctx, line, peers)
		if err != nil {
			return err
		} else if assigns {
			values[":"+name] = answer
		}
	}
	return nil
}

// sameAnswer runs a statement on every peer.
func sameAnswer(ctx context.Context, sql string, peers []*lab.Peer) (want string, err error) {
	for i, p := range peers {
		got, _, err := p.Query(ctx, sql)
		if err != nil {
			return "", err
		} else if i > 0 && got != want {
			return "", fmt.Errorf("%s: %s answered %.200q, not %.200q", sql, p.System, got, want)
		}
		want = got
	}
	return want, nil
}
