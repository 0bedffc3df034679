package launch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFirstPassword(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	for _, c := range []struct{ own, postgres, content, want string }{
		{"", "", "", ""}, {"", "b", "", "b"}, {"a", "b", "", "a"}, {"a", "b", "\uFEFF c\r\nmore", " c"}, {"a", "", "\nlate", "an error"},
	} {
		t.Setenv("TRIBUTARY_PASSWORD", c.own)
		t.Setenv("POSTGRES_PASSWORD", c.postgres)
		if err := os.WriteFile(file, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := firstPassword(map[bool]string{true: file}[c.content != ""])
		if err != nil {
			got = "an error"
		}
		if got != c.want {
			t.Errorf("%+v: got %q (%v)", c, got, err)
		}
	}
}
