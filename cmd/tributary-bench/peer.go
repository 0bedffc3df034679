package main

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
)

const megabyte = 1 << 20

// peer is a running server and a connection to it.
type peer struct {
	system system
	port   int
	conn   *pgconn.PgConn
	// options are those of its connections, such as "-c work_mem=1GB".
	options string

	dir string
	// stop ends the server cleanly, and start brings it back. The connection must then be made again.
	stop, start func() error
	pid         int // only for Tributary
}

func (p *peer) url() string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable&options=%s",
		p.port, strings.ReplaceAll(url.QueryEscape(p.options), "+", "%20"))
}

// exec runs each statement in a transaction of its own.
func (p *peer) exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, _, err := p.query(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// query returns a statement's rows as sorted lines, and the time until the last had arrived.
func (p *peer) query(ctx context.Context, sql string) (answer string, elapsed time.Duration, err error) {
	start := time.Now()
	results, err := p.conn.Exec(ctx, sql).ReadAll()
	elapsed = time.Since(start)
	if err != nil {
		return "", 0, fmt.Errorf("%s: %s: %w", p.system, sql, err)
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

// settle waits until Tributary's background work is done, which is when it has used no processor time to speak of for a moment.
func (p *peer) settle(ctx context.Context) error {
	const moment, idle = 500 * time.Millisecond, 30 * time.Millisecond
	for last := -idle - 1; p.pid != 0; time.Sleep(moment) {
		used, err := p.processorTime()
		if err = cmp.Or(err, ctx.Err()); err != nil || used-last <= idle {
			return err
		}
		last = used
	}
	return nil
}

// processorTime is what Tributary has used so far, in the kernel too. It needs Linux.
func (p *peer) processorTime() (time.Duration, error) {
	const tick, userTimeField = 10 * time.Millisecond, 13
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.pid))
	if err != nil {
		return 0, err
	}
	var user, kernel int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userTimeField:], " "), &user, &kernel)
	return time.Duration(user+kernel) * tick, err
}

// The fields of /proc/PID/status for resident memory.
const (
	residentNow  = "VmRSS:"
	residentPeak = "VmHWM:"
)

// memory returns megabytes. It needs Linux.
func (p *peer) memory(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field)
	var kilobytes float64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024, err
}

// diskSize returns the megabytes in the data directory, whose files may come and go meanwhile.
func (p *peer) diskSize() (float64, error) { return p.sizeOf(func(string) bool { return true }) }

// sizeWithoutLogs is diskSize less the write-ahead log, whose files both servers keep for reuse.
func (p *peer) sizeWithoutLogs() (float64, error) {
	return p.sizeOf(func(path string) bool { return !strings.HasSuffix(path, ".log") && !strings.Contains(path, "/pg_wal/") })
}

func (p *peer) sizeOf(counts func(path string) bool) (size float64, err error) {
	err = filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil && counts(path) {
			size += float64(info.Size()) / megabyte
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	return size, err
}

// recordFootprint reports a server's memory and disk under names that start with prefix.
func (l *lab) recordFootprint(p *peer, prefix, memoryField string) error {
	memory, memoryErr := p.memory(memoryField)
	disk, diskErr := p.diskSize()
	name := "RSS"
	if memoryField == residentPeak {
		name = "peak RSS"
	}
	l.report.add(prefix+name, megabytes, p.system, memory)
	l.report.add(prefix+"data directory", megabytes, p.system, disk)
	return errors.Join(memoryErr, diskErr)
}
