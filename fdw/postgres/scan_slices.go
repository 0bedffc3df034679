package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
)

// pagesQuery gives a row if a table is one heap, on a version that can scan a range of ctids.
// Grants on its columns do not cover the ctid.
const pagesQuery = `SELECT pg_relation_size(oid)::text, current_setting('block_size') FROM pg_class
	WHERE oid = to_regclass($1) AND relkind = 'r' AND NOT relhassubclass AND has_table_privilege(oid, 'SELECT')
	AND current_setting('server_version_num')::int >= 140000`

// slicedResult reads the whole of a table: if it is large, in ranges of pages, at once and under one snapshot.
type slicedResult struct {
	whole    *result
	settings *settings.Values
	started  bool
	failure  error

	// chunks is nil unless there are slices. It is closed after the last.
	chunks  chan chunk
	readers sync.WaitGroup
}

type chunk struct {
	rows    []byte
	formats []int16
}

func newSlicedResult(whole *result, values *settings.Values) *slicedResult {
	return &slicedResult{whole: whole, settings: values}
}

// begin implements rowStream.
func (s *slicedResult) begin() {
	s.started, s.failure = true, s.start()
	if s.failure == nil && s.chunks == nil {
		s.whole.begin()
	}
}

// interrupt implements rowStream.
func (s *slicedResult) interrupt(cause error) { s.whole.cancel(cause) }

// next implements rowStream.
func (s *slicedResult) next(buffer []byte) ([]byte, []int16, error) {
	if !s.started {
		s.started, s.failure = true, s.start()
	}
	if s.failure != nil {
		return nil, nil, s.failure
	}
	if s.chunks == nil {
		return s.whole.next(buffer)
	}
	c, more := <-s.chunks
	if err := context.Cause(s.whole.ctx); err != nil {
		return nil, nil, err
	} else if !more {
		return nil, nil, io.EOF
	}
	return c.rows, c.formats, nil
}

// pages returns the size of the table, or 0 if it is to be read in one piece.
func (s *slicedResult) pages(v *view) (int64, error) {
	if v.pool.cannotExport.Load() {
		return 0, nil
	}
	q := s.whole.query
	rows, err := ask(s.whole.ctx, onBehalf{v.pool, s.whole.client}, q.tables[0], pagesQuery, 2, q.tables[0].Qualified)
	v.pool.noteRefusal(err)
	if err != nil && (strings.HasPrefix(string(pgerr.From(err).Code), "08") || endedWait(err)) {
		return 0, err
	} else if len(rows) != 1 { // a server that cannot tell may still send the table
		return 0, nil
	}
	size, _ := strconv.ParseInt(rows[0][0], 10, 64)
	pageSize, _ := strconv.ParseInt(rows[0][1], 10, 64)
	if size < s.settings.MinParallelTableScanSize || pageSize <= 0 {
		return 0, nil
	}
	return size / pageSize, nil
}

func (s *slicedResult) start() error {
	whole, v := s.whole, s.whole.lender.(*view)
	pages, err := s.pages(v)
	count := min(int64(s.settings.MaxParallelWorkersPerGather)+1, pages, int64(v.pool.PoolSize/2))
	if v.quota != nil {
		count = min(count, int64(cap(v.quota.slots)))
	}
	if count < 2 {
		return err
	}
	v.shared.Store(true)
	if held, err := v.fix(whole.ctx, whole.query.tables); !held || err != nil || v.id == "" {
		return err
	}
	q := *whole.query
	bounds := fmt.Sprintf(" WHERE ctid >= $%d AND ctid < $%d", len(whole.args)+1, len(whole.args)+2)
	q.template, q.sql, q.parameterTypes = q.template+sqlgen.Template(bounds), q.sql+bounds, append(slices.Clone(q.parameterTypes), tidOID, tidOID)
	pageStart := func(slice int64) []byte {
		page := uint32(pages * slice / count)
		if slice == count { // the table may have grown
			page = math.MaxUint32
		}
		return append(binary.BigEndian.AppendUint32(nil, page), 0, 0)
	}
	s.chunks = make(chan chunk, count)
	var running atomic.Int64
	running.Store(count)
	for i := range count {
		slice := newResult(whole.ctx, v, &q, append(slices.Clone(whole.args), pageStart(i), pageStart(i+1)), s.settings.WorkMem)
		slice.client = whole.client
		s.readers.Go(func() {
			s.read(slice)
			if running.Add(-1) == 0 {
				close(s.chunks)
			}
		})
	}
	return nil
}

func (s *slicedResult) read(slice *result) {
	defer slice.close()
	for {
		rows, formats, err := slice.next(nil)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.whole.cancel(err)
			}
			return
		}
		select {
		case s.chunks <- chunk{rows, formats}:
		case <-s.whole.ctx.Done():
			return
		}
	}
}

func (s *slicedResult) close() {
	s.whole.close()
	s.readers.Wait()
}
