package syscat

import "github.com/tributarydb/tributary/sql/catalog"

func init() {
	defineLive(12316, "pg_stat_progress_create_index", indexProgressRows)
	defineLive(12326, "pg_stat_progress_copy", copyProgressRows)
}

// mayWatch reports whether a session may know what another is doing.
func mayWatch(session Session, b Backend) bool {
	names := session.Names()
	return names.Inherits(b.User) || names.Inherits(catalog.ReadAllStats)
}

type indexProgressRow struct {
	Pid                                              int32
	Datid                                            oid
	Datname                                          name
	Relid, IndexRelid                                *oid
	Command, Phase                                   optional
	LockersTotal, LockersDone, CurrentLockerPid      *int64
	BlocksTotal, BlocksDone, TuplesTotal, TuplesDone *int64
	PartitionsTotal, PartitionsDone                  *int64
}

func indexProgressRows(s *snapshot, session Session) (rows []indexProgressRow) {
	for _, b := range session.Backends() {
		p := b.Progress.Index.Current()
		if p == nil {
			continue
		}
		row := indexProgressRow{Pid: b.PID, Datid: b.Database, Datname: s.nameOf(b.Database)}
		if mayWatch(session, b) {
			row.Relid, row.IndexRelid, row.Command, row.Phase = &p.Table, &p.Index, optional(p.Command), optional(p.Phase)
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
	Datid                                                       oid
	Datname                                                     name
	Relid                                                       *oid
	Command, Type                                               optional
	BytesProcessed, BytesTotal, TuplesProcessed, TuplesExcluded *int64
}

func copyProgressRows(s *snapshot, session Session) (rows []copyProgressRow) {
	for _, b := range session.Backends() {
		p := b.Progress.Copy.Current()
		if p == nil {
			continue
		}
		row := copyProgressRow{Pid: b.PID, Datid: b.Database, Datname: s.nameOf(b.Database)}
		if mayWatch(session, b) {
			row.Relid, row.Command, row.Type = &p.Table, optional(p.Command), optional(p.Type)
			row.BytesProcessed, row.BytesTotal, row.TuplesProcessed, row.TuplesExcluded = &p.Bytes, &p.BytesTotal, &p.Tuples, &p.TuplesExcluded
		}
		rows = append(rows, row)
	}
	return rows
}
