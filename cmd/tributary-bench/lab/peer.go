package lab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
)

// Megabyte is the unit in which sizes are reported.
const Megabyte = 1 << 20

// Peer is a running server and a connection to it.
type Peer struct {
	System report.System
	Port   int
	Conn   *pgconn.PgConn
	// Options are those of its connections, such as "-c work_mem=1GB".
	Options string

	Dir string
	// Stop ends the server cleanly, and start brings it back. The connection must then be made again.
	Stop, Start func() error
	PID         int // only for Tributary
}

// URL is how a client reaches the peer.
func (p *Peer) URL() string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable&options=%s",
		p.Port, strings.ReplaceAll(url.QueryEscape(p.Options), "+", "%20"))
}

// Exec runs each statement in a transaction of its own.
func (p *Peer) Exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, _, err := p.Query(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// Query returns a statement's rows as sorted lines, and the time until the last had arrived.
func (p *Peer) Query(ctx context.Context, sql string) (answer string, elapsed time.Duration, err error) {
	start := time.Now()
	results, err := p.Conn.Exec(ctx, sql).ReadAll()
	elapsed = time.Since(start)
	if err != nil {
		return "", 0, fmt.Errorf("%s: %s: %w", p.System, sql, err)
	}
	var lines []string
	for _, result := range results {
		for _, row := range result.Rows {
			lines = append(lines, string(bytes.Join(row, []byte("|"))))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), elapsed, nil
}

// Settle waits until Tributary's background work is done, which is when it has used no processor time to speak of for a moment.
func (p *Peer) Settle(ctx context.Context) error {
	const moment, idle = 500 * time.Millisecond, 30 * time.Millisecond
	for last := -idle - 1; p.PID != 0; time.Sleep(moment) {
		used, err := p.ProcessorTime()
		if err = cmp.Or(err, ctx.Err()); err != nil || used-last <= idle {
			return err
		}
		last = used
	}
	return nil
}

// ProcessorTime is what Tributary has used so far, in the kernel too. It needs Linux.
func (p *Peer) ProcessorTime() (time.Duration, error) {
	const tick, userTimeField = 10 * time.Millisecond, 13
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID))
	if err != nil {
		return 0, err
	}
	var user, kernel int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userTimeField:], " "), &user, &kernel)
	return time.Duration(user+kernel) * tick, err
}

// The fields of /proc/PID/status for resident memory.
const (
	ResidentNow  = "VmRSS:"
	ResidentPeak = "VmHWM:"
)

// memory returns megabytes. It needs Linux.
func (p *Peer) memory(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field)
	var kilobytes float64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024, err
}

// diskSize returns the megabytes in the data directory, whose files may come and go meanwhile.
func (p *Peer) diskSize() (float64, error) { return p.sizeOf(func(string) bool { return true }) }

// SizeWithoutLogs is diskSize less the write-ahead log, whose files both servers keep for reuse.
func (p *Peer) SizeWithoutLogs() (float64, error) {
	return p.sizeOf(func(path string) bool { return !strings.HasSuffix(path, ".log") && !strings.Contains(path, "/pg_wal/") })
}

func (p *Peer) sizeOf(counts func(path string) bool) (size float64, err error) {
	err = filepath.WalkDir(p.Dir, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil && counts(path) {
			size += float64(info.Size()) / Megabyte
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	return size, err
}

// RecordFootprint reports a server's memory and disk under names that start with prefix.
func (l *Lab) RecordFootprint(p *Peer, prefix, memoryField string) error {
	memory, memoryErr := p.memory(memoryField)
	disk, diskErr := p.diskSize()
	name := "RSS"
	if memoryField == ResidentPeak {
		name = "peak RSS"
	}
	l.Report.Add(prefix+name, report.Megabytes, p.System, memory)
	l.Report.Add(prefix+"data directory", report.Megabytes, p.System, disk)
	return errors.Join(memoryErr, diskErr)
}
