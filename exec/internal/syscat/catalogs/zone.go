package catalogs

import (
	_ "embed"
	"strings"
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/datetime"
)

// zoneNames lists the zones of the tz database, which Go can load but not list.
//
//go:embed zones.txt
var zoneNames string

var locations = sync.OnceValue(func() (all []*time.Location) {
	for called := range strings.FieldsSeq(zoneNames) {
		if location, err := time.LoadLocation(called); err == nil {
			all = append(all, location)
		}
	}
	return all
})

type zoneRow struct {
	Name, Abbrev string
	UtcOffset    column.Interval
	IsDst        bool
}

func init() {
	syscat.DefineLive(12122, "pg_timezone_names", func(*syscat.Snapshot, syscat.Session) []zoneRow {
		now := time.Now()
		return syscat.Convert(locations(), func(location *time.Location) zoneRow {
			local := now.In(location)
			abbreviation, seconds := local.Zone()
			offset := datetime.Interval{Micros: int64(seconds) * 1e6}
			return zoneRow{location.String(), abbreviation, column.Interval(offset.AppendBinary(nil)), local.IsDST()}
		})
	})
}
