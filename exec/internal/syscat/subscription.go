package syscat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	defineLive(6100, "pg_subscription", subscriptionRows)
	defineLive(6102, "pg_subscription_rel", subscribedTableRows)
	defineLive(12244, "pg_stat_subscription", subscriptionStatusRows)
	defineLive(12340, "pg_stat_subscription_stats", subscriptionErrorRows)
	function("refresh_subscription_sequences(text) int8 volatile", func(c call) (vector.Value, error) {
		count, err := c.live().RefreshSequences(c.args[0].Text())
		return vector.IntValue(count), err
	})
}

func (s *snapshot) subscriptions() (all []*catalog.Subscription) {
	for _, database := range catalog.Referrers[*catalog.Database](s.Catalog, 0) {
		all = append(all, catalog.Referrers[*catalog.Subscription](s.Catalog, database.OID)...)
	}
	return all
}

type subscriptionRow struct {
	Oid, Subdbid                                        oid
	Subskiplsn                                          string
	Subname                                             name
	Subowner                                            oid
	Subenabled, Subbinary                               bool
	Substream, Subtwophasestate                         char
	Subdisableonerr, Subpasswordrequired, Subrunasowner bool
	Subconninfo                                         optional
	Subslotname                                         *name
	Subsynccommit                                       string
	Subpublications                                     []string
	Suborigin                                           string
}

// subscriptionRows shows a connection string, which may have a password, only to a superuser.
func subscriptionRows(s *snapshot, session Session) []subscriptionRow {
	return convert(s.subscriptions(), func(sub *catalog.Subscription) subscriptionRow {
		row := subscriptionRow{
			Oid: sub.OID, Subdbid: sub.Scope, Subskiplsn: fdw.LSN(sub.Skip).String(), Subname: name(sub.Name), Subowner: sub.Owner, Subenabled: sub.Enabled,
			Substream: 'f', Subtwophasestate: 'd', Subdisableonerr: sub.DisableOnError, Subpasswordrequired: !sub.PasswordOptional,
			Subslotname: orNull(name(sub.Slot)), Subsynccommit: cmp.Or(sub.SynchronousCommit, "off"), Subpublications: sub.Publications, Suborigin: "any",
		}
		if sub.OwnChangesOnly {
			row.Suborigin = "none"
		}
		if session.Names().IsSuperuser() {
			row.Subconninfo = optional(sub.Connection)
		}
		return row
	})
}

type subscribedTableRow struct {
	Srsubid, Srrelid oid
	Srsubstate       char
	Srsublsn         optional
}

func subscribedTableRows(s *snapshot, session Session) (rows []subscribedTableRow) {
	for _, sub := range catalog.Referrers[*catalog.Subscription](s.Catalog, s.database) {
		status := session.Subscriptions().Status(sub.OID)
		for _, table := range sub.Tables {
			row := subscribedTableRow{Srsubid: sub.OID, Srrelid: table.Table, Srsubstate: 'i'}
			if status.HasCopied(table) {
				row.Srsubstate = 'r'
			} else if status.Copying == table.Table {
				row.Srsubstate = 'd'
			}
			if s.Object(table.Table) != nil {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

type subscriptionStatusRow struct {
	Subid                               oid
	Subname                             name
	Pid, LeaderPid                      *int32
	Relid                               *oid
	ReceivedLsn                         optional
	LastMsgSendTime, LastMsgReceiptTime *timestamptz
	LatestEndLsn                        optional
	LatestEndTime                       *timestamptz
	// These are our own.
	Lag       *interval
	LastError optional
}

func lsnOrNull(position fdw.LSN) optional {
	if position == 0 {
		return ""
	}
	return optional(position.String())
}

func timeOrNull(t time.Time) *timestamptz {
	if t.IsZero() {
		return nil
	}
	return new(timestamptz(datetime.FromTime(t)))
}

func subscriptionStatusRows(s *snapshot, session Session) []subscriptionStatusRow {
	return convert(s.subscriptions(), func(sub *catalog.Subscription) subscriptionStatusRow {
		status := session.Subscriptions().Status(sub.OID)
		row := subscriptionStatusRow{
			Subid: sub.OID, Subname: name(sub.Name), Pid: orNull(status.PID), Relid: orNull(status.Copying),
			ReceivedLsn: lsnOrNull(status.Received), LastMsgSendTime: timeOrNull(status.Sent), LastMsgReceiptTime: timeOrNull(status.Heard),
			LatestEndLsn: lsnOrNull(fdw.LSN(status.Origin.Position)), LatestEndTime: timeOrNull(status.Stored),
		}
		if lag, known := status.Lag(); known {
			row.Lag = new(interval(datetime.Interval{Micros: lag.Microseconds()}.AppendBinary(nil)))
		}
		if e := status.Failure; e != nil && session.Names().IsSuperuser() { // it may quote a row
			row.LastError = optional(strings.Join(slices.DeleteFunc([]string{e.Message, e.Detail, e.Hint, e.Where}, func(part string) bool { return part == "" }), "\n"))
		}
		return row
	})
}

type subscriptionErrorRow struct {
	Subid                           oid
	Subname                         name
	ApplyErrorCount, SyncErrorCount int64
	StatsReset                      *timestamptz
}

func subscriptionErrorRows(s *snapshot, session Session) []subscriptionErrorRow {
	return convert(s.subscriptions(), func(sub *catalog.Subscription) subscriptionErrorRow {
		status := session.Subscriptions().Status(sub.OID)
		return subscriptionErrorRow{Subid: sub.OID, Subname: name(sub.Name), ApplyErrorCount: status.ApplyErrors, SyncErrorCount: status.CopyErrors}
	})
}
