package main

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
)

// duckShell is DuckDB's command-line program, kept running with a database in memory.
type duckShell struct {
	input  io.Writer
	output *bufio.Scanner
}

func (l *lab) startDuckDB(ctx context.Context, program string) (*duckShell, error) {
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
	l.undo = append(l.undo, func() error { return errors.Join(input.Close(), cmd.Wait()) })
	return &duckShell{input, bufio.NewScanner(output)}, nil
}

// duckRunners loads DuckDB, or returns no runner where it is not installed. Its answers go unchecked, for it divides in floating point.
func (l *lab) duckRunners(ctx context.Context, program, load string) ([]runner, error) {
	duck, err := l.startDuckDB(ctx, program)
	if errors.Is(err, exec.ErrNotFound) {
		log.Printf("leaving out %s: %v", duckDB, err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	log.Print("loading ", duckDB)
	_, err = duck.run("SET threads = 2;\n" + load)
	return []runner{{duckDB, duck.run}}, err
}

// run returns the time until the last row of a script has arrived.
func (d *duckShell) run(script string) (time.Duration, error) { return d.each(script, func(string) {}) }

// each is run, and shows every line of the output.
func (d *duckShell) each(script string, show func(line string)) (time.Duration, error) {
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
	return 0, errors.Join(fmt.Errorf("%s stopped at: %s", duckDB, script), d.output.Err())
}
