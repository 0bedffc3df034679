package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// DuckShell is DuckDB's command-line program, kept running with a database in memory.
type DuckShell struct {
	input  io.Writer
	output *bufio.Scanner
}

// StartDuckDB runs a shell that lasts until Close.
func (l *Lab) StartDuckDB(ctx context.Context, program string) (*DuckShell, error) {
	cmd := exec.CommandContext(ctx, program, "-batch", "-bail", "-list", "-noheader", "-init", os.DevNull)
	cmd.Stderr = os.Stderr
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	l.Defer(func() error { return errors.Join(input.Close(), cmd.Wait()) })
	return &DuckShell{input, bufio.NewScanner(output)}, nil
}

// DuckRunners loads DuckDB, or returns no runner where it is not installed. Its answers go unchecked, for it divides in floating point.
func (l *Lab) DuckRunners(ctx context.Context, program, load string) ([]Runner, error) {
	duck, err := l.StartDuckDB(ctx, program)
	if errors.Is(err, exec.ErrNotFound) {
		log.Printf("leaving out %s: %v", report.DuckDB, err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	log.Print("loading ", report.DuckDB)
	_, err = duck.Run("SET threads = 2;\n" + load)
	return []Runner{{report.DuckDB, duck.Run}}, err
}

// Run returns the time until the last row of a script has arrived.
func (d *DuckShell) Run(script string) (time.Duration, error) { return d.Each(script, func(string) {}) }

// Each is run, and shows every line of the output.
func (d *DuckShell) Each(script string, show func(line string)) (time.Duration, error) {
	const end = "--end--"
	start := time.Now()
	if _, err := fmt.Fprintf(d.input, "%s\n;\n.print %s\n", script, end); err != nil {
		return 0, err
	}
	for d.output.Scan() {
		if d.output.Text() == end {
			return time.Since(start), nil
		}
		show(d.output.Text())
	}
	return 0, errors.Join(fmt.Errorf("%s stopped at: %s", report.DuckDB, script), d.output.Err())
}
