package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/settings"
)

func TestAPasswordIsGeneratedWhereTheSystemCannotTell(t *testing.T) {
	values := *settings.Defaults()
	values.DataDirectory = t.TempDir()
	e, err := engine.Open(engine.Config{Settings: &values})
	if err != nil {
		t.Fatal(err)
	}
	password, err := generatedPassword(e, values.DataDirectory, func() bool { return false })
	if closeErr := e.Close(); err != nil || closeErr != nil || len(password) < 20 {
		t.Fatalf("got %q, %v, %v", password, err, closeErr)
	}
	if info, err := os.Stat(filepath.Join(values.DataDirectory, engine.PasswordFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the password's file: %v, %v", info, err)
	}
	db, err := Open(Config{Dir: values.DataDirectory})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	for url, works := range map[string]bool{db.URL("postgres"): true, strings.Replace(db.URL("postgres"), ":"+password, "", 1): false} {
		c, err := pgconn.Connect(t.Context(), url)
		if (err == nil) != works {
			t.Errorf("%s: got %v", url, err)
		} else if works {
			_ = c.Close(t.Context())
		}
	}
}
