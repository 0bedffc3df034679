package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// cacheColumns is the number of bigint columns. Their values are random, so that neither pages nor files can shrink them.
const cacheColumns = 4

func defineCache(flags *flag.FlagSet) func(context.Context, *lab.Lab) error {
	cacheSize := lab.CountFlag(flags, "cache", 128, "shared_buffers, in MB")
	multiple := lab.CountFlag(flags, "multiple", 5, "the smaller table's size over the cache's; the larger is twice that")
	runs := lab.CountFlag(flags, "runs", 3, "timed scans of each table")
	return func(ctx context.Context, l *lab.Lab) error {
		for _, size := range []int{*multiple * *cacheSize, 2 * *multiple * *cacheSize} {
			p, err := l.StartTributary(ctx, fmt.Sprintf("shared_buffers=%dMB", *cacheSize))
			if err != nil {
				return err
			}
			if err := loadAndScan(l, ctx, p, size, *runs); err != nil {
				return err
			}
		}
		return nil
	}
}

func loadAndScan(l *lab.Lab, ctx context.Context, p *lab.Peer, size, runs int) error {
	log.Printf("loading %d MB", size)
	prefix, rows := fmt.Sprintf("%d MB table: ", size), size*lab.Megabyte/(8*cacheColumns)
	if err := p.Exec(ctx, "CREATE TABLE t (a bigint, b bigint, c bigint, d bigint)"); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	answer := make(chan string)
	go func() { answer <- writeRandomRows(writer, rows) }()
	start := time.Now()
	_, err := p.Conn.CopyFrom(ctx, reader, "COPY t FROM STDIN")
	l.Report.Add(prefix+"COPY", report.Seconds, p.System, time.Since(start).Seconds())
	reader.CloseWithError(err)
	want := <-answer
	if err != nil {
		return err
	}
	for range runs {
		got, elapsed, err := p.Query(ctx, "SELECT count(*), sum(a % 1000), sum(b % 1000), sum(c % 1000), sum(d % 1000) FROM t")
		if err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("the scan answered %s, not %s", got, want)
		}
		l.Report.Add(prefix+"scan", report.Milliseconds, p.System, elapsed.Seconds()*1000)
	}
	return l.RecordFootprint(p, prefix, lab.ResidentPeak)
}

// writeRandomRows writes COPY's text, and returns the answer that the scan should give.
func writeRandomRows(pipe *io.PipeWriter, rows int) string {
	w, random := bufio.NewWriterSize(pipe, 64<<10), rand.New(rand.NewPCG(1, 2))
	var sums [cacheColumns]int64
	var line []byte
	for range rows {
		line = line[:0]
		for i := range sums {
			value := int64(random.Uint64())
			sums[i] += value % 1000
			line = append(strconv.AppendInt(line, value, 10), '\t')
		}
		line[len(line)-1] = '\n'
		if _, err := w.Write(line); err != nil {
			break
		}
	}
	pipe.CloseWithError(w.Flush())
	return fmt.Sprintf("%d|%d|%d|%d|%d", rows, sums[0], sums[1], sums[2], sums[3])
}
