package pgtest

import (
	"errors"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestPreparedWorkSurvivesACrash(t *testing.T) {
	s := New(t, Config{})
	run := func(sql string) error {
		conn, err := pgconn.Connect(t.Context(), s.URL("postgres"))
		if err != nil {
			return err
		}
		return errors.Join(conn.Exec(t.Context(), sql).Close(), conn.Close(t.Context()))
	}
	if err := errors.Join(run("begin; create table t (); prepare transaction 'p'"), s.Crash()); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(s.Restart(), run("commit prepared 'p'"), s.Restart(), run("table t"), s.Stop()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(s.dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the data outlived Stop: %v", err)
	}
}

func TestMissingVersionIsNotInstalled(t *testing.T) {
	if _, err := Start(Config{Major: 1}); !errors.Is(err, ErrNotInstalled) {
		t.Errorf("got %v", err)
	}
}
