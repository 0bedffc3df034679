package settings

import (
	"slices"
	"testing"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func mustSet(t *testing.T, v *Values, name, text string) *Values {
	t.Helper()
	changed, err := v.Set(name, text, InSession)
	if err != nil {
		t.Fatalf("SET %s = %q: %v", name, text, err)
	}
	return changed
}

func wantShown(t *testing.T, v *Values, name, want string) {
	t.Helper()
	if got, err := v.Show(name); err != nil || got != want {
		t.Errorf("SHOW %s = %q, %v; want %q", name, got, err, want)
	}
}

func TestDefaultsAreSpelledAsShown(t *testing.T) {
	for _, d := range Definitions() {
		wantShown(t, Defaults(), d.Name, d.Default)
	}
}

func TestSetThenShowThenReset(t *testing.T) {
	for _, c := range [][3]string{
		{"work_mem", "4096", "4MB"}, {"work_mem", "1.5 MB", "1536kB"}, {"statement_timeout", "120s", "2min"},
		{"lock_timeout", "1500", "1500ms"}, {"ENABLE_SORT", "f", "off"}, {"synchronous_commit", "no", "off"},
		{"timezone", "america/port-au-prince", "America/Port-au-Prince"}, {"timezone", "-7.5", "<-07:30>+07:30"},
		{"timezone", "utc+3", "UTC+3"}, {"timezone", "abc-1def,M3.5.0,M10.5.0/3", "ABC-1DEF,M3.5.0,M10.5.0/3"},
		{"datestyle", "german", "German, DMY"}, {"datestyle", "ymd", "ISO, YMD"}, {"random_page_cost", "1.10", "1.1"},
		{"client_encoding", "utf-8", "UTF8"}, {"application_name", "é", `\xc3\xa9`}, {"MyApp.x", "1", "1"},
	} {
		before, _ := Defaults().Show(c[0])
		v := mustSet(t, Defaults(), c[0], c[1])
		wantShown(t, v, c[0], c[2])
		reset, err := v.Reset(c[0], Defaults())
		if err != nil {
			t.Fatal(err)
		}
		wantShown(t, reset, c[0], before)
		wantShown(t, v, c[0], c[2])
	}
}

func TestFieldsFollowText(t *testing.T) {
	v := mustSet(t, Defaults(), "search_path", `Sales, "B ""x"""`)
	v = mustSet(t, mustSet(t, v, "lock_timeout", "2s"), "client_min_messages", "warning")
	if !slices.Equal(v.SearchPath, []string{"sales", `B "x"`}) || v.LockTimeout != 2*time.Second {
		t.Errorf("got %q and %v", v.SearchPath, v.LockTimeout)
	}
	if v.Wants(pgerr.SeverityNotice) || !v.Wants(pgerr.SeverityWarning) || !v.Wants(pgerr.SeverityInfo) {
		t.Error("the level warning must drop notices only")
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name, text string
		code       pgerr.Code
	}{
		{"nope", "1", pgerr.UndefinedObject}, {"a..b", "1", pgerr.InvalidName},
		{"server_version", "1", pgerr.CantChangeRuntimeParam}, {"page_rows", "4", pgerr.CantChangeRuntimeParam},
		{"work_mem", "1kB", pgerr.InvalidParameterValue}, {"work_mem", "1mb", pgerr.InvalidParameterValue},
		{"work_mem", "9TB", pgerr.InvalidParameterValue}, {"timezone", "Mars/Base", pgerr.InvalidParameterValue},
		{"datestyle", "iso, sql", pgerr.InvalidParameterValue}, {"search_path", "a,", pgerr.InvalidParameterValue},
		{"client_encoding", "latin1", pgerr.FeatureNotSupported}, {"standard_conforming_strings", "off", pgerr.FeatureNotSupported},
	} {
		if _, err := Defaults().Set(c.name, c.text, InSession); !pgerr.Is(err, c.code) {
			t.Errorf("SET %s = %q: got %v, want %s", c.name, c.text, err, c.code)
		}
	}
	if v, err := Defaults().Set("page_rows", "4", AtStart); err != nil || v.PageRows != 4 {
		t.Errorf("page_rows at start: %v", err)
	}
}
