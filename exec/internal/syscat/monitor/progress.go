package monitor

import (
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.DefineLive(12316, "pg_stat_progress_create_index", indexProgressRows)
	syscat.DefineLive(12326, "pg_stat_progress_copy", copyProgressRows)
}

type indexProgressRow struct {
	Pid                                              int32
	Datid                                            types.OID
	Datname                                          column.Name
	Relid, IndexRelid                                *types.OID
	Command, Phase                                   column.Optional
	LockersTotal, LockersDone, CurrentLockerPid      *int64
	BlocksTotal, BlocksDone, TuplesTotal, TuplesDone *int64
	PartitionsTotal, PartitionsDone                  *int64
}

func indexProgressRows(s *syscat.Snapshot, session syscat.Session) (rows []indexProgressRow) {
	for _, b := range session.Backends() {
		p := b.Progress.Index.Current()
		if p == nil {
			continue
		}
		row := indexProgressRow{Pid: b.PID, Datid: b.Database, Datname: s.NameOf(b.Database)}
		if syscat.MayWatch(session, b) {
			row.Relid, row.IndexRelid, row.Command, row.Phase = &p.Table, &p.Index, column.Optional(p.Command), column.Optional(p.Phase)
			row.LockersTotal, row.LockersDone, row.CurrentLockerPid = &p.Lockers.Total, &p.Lockers.Done, new(int64(p.CurrentLocker))
			row.BlocksTotal, row.BlocksDone = &p.Blocks.Total, &p.Blocks.Done
			row.TuplesTotal, row.TuplesDone = &p.Tuples.Total, &p.Tuples.Done
			row.PartitionsTotal, row.PartitionsDone = &p.Partitions.Total, &p.Partitions.Done
		}
		rows = append(rows, row)
	}
	return rows
}

type copyProgressRow struct {
	Pid                                                         int32
	Datid                                                       types.OID
	Datname                                                     column.Name
	Relid                                                       *types.OID
	Command, Type                                               column.Optional
	BytesProcessed, BytesTotal, TuplesProcessed, TuplesExcluded *int64
}

func copyProgressRows(s *syscat.Snapshot, session syscat.Session) (rows []copyProgressRow) {
	for _, b := range session.Backends() {
		p := b.Progress.Copy.Current()
		if p == nil {
			continue
		}
		row := copyProgressRow{Pid: b.PID, Datid: b.Database, Datname: s.NameOf(b.Database)}
		if syscat.MayWatch(session, b) {
			row.Relid, row.Command, row.Type = &p.Table, column.Optional(p.Command), column.Optional(p.Type)
			row.BytesProcessed, row.BytesTotal, row.TuplesProcessed, row.TuplesExcluded = &p.Bytes, &p.BytesTotal, &p.Tuples, &p.TuplesExcluded
		}
		rows = append(rows, row)
	}
	return rows
}
