package clients

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/lib/pq"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPgx(t *testing.T) {
	ctx := t.Context()
	db, err := pgx.Connect(ctx, newServer(t))
	check(t, err)
	defer func() { check(t, db.Close(ctx)) }()
	_, err = db.Exec(ctx, "CREATE TABLE reading (id int PRIMARY KEY, levels float8[], extra jsonb)")
	check(t, err)
	type reading struct {
		ID     int
		Levels []float64
		Extra  map[string]string
	}
	want := reading{1, []float64{0.5, 2}, map[string]string{"unit": "m"}}
	_, err = db.CopyFrom(ctx, pgx.Identifier{"reading"}, []string{"id", "levels", "extra"}, pgx.CopyFromRows([][]any{{want.ID, want.Levels, want.Extra}}))
	check(t, err)
	var batch pgx.Batch
	for _, id := range []int{2, 1, 3} {
		batch.Queue("INSERT INTO reading VALUES ($1)", id)
	}
	if db.SendBatch(ctx, &batch).Close() == nil {
		t.Error("a duplicate was accepted")
	}
	rows, _ := db.Query(ctx, "SELECT * FROM reading WHERE id = ANY($1) LIMIT $2", []int{1, 2, 3}, 5)
	got, err := pgx.CollectRows(rows, pgx.RowToStructByName[reading])
	check(t, errors.Join(err, db.Ping(ctx)))
	expect(t, got, []reading{want})
}

func TestLibPq(t *testing.T) {
	db, err := sql.Open("postgres", newServer(t))
	check(t, err)
	defer func() { check(t, db.Close()) }()
	_, err = db.Exec("CREATE TABLE visit (page text PRIMARY KEY, at timestamptz)")
	check(t, err)
	tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	check(t, err)
	load, err := tx.Prepare("COPY visit (page, at) FROM STDIN")
	check(t, err)
	at := time.Unix(1700000000, 0)
	for _, row := range [][]any{{"tab\there", at}, {"home", at}, nil} {
		_, err = load.Exec(row...)
		check(t, err)
	}
	check(t, errors.Join(load.Close(), tx.Commit()))
	var pages []string
	check(t, db.QueryRow("SELECT array_agg(page ORDER BY page) FROM visit WHERE at = $1", at).Scan(pq.Array(&pages)))
	expect(t, pages, []string{"home", "tab\there"})
	_, err = db.Exec("INSERT INTO visit VALUES ($1)", "home")
	if failure, ok := errors.AsType[*pq.Error](err); !ok || failure.Constraint != "visit_pkey" {
		t.Errorf("got %v for a duplicate", err)
	}
}

type Author struct {
	gorm.Model
	Name   string `gorm:"size:40;uniqueIndex;not null"`
	Active bool   `gorm:"default:true"`
	Essays []Essay
}

type Essay struct {
	ID       uint
	AuthorID uint
	Title    string  `gorm:"default:'untitled';unique;comment:as printed"`
	Fee      float64 `gorm:"type:numeric(7,2);check:fee >= 0"`
}

// changes collects the statements other than queries.
type changes struct {
	logger.Interface
	seen []string
}

func (c *changes) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if text, _ := statement(); !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(text)), "SELECT") {
		c.seen = append(c.seen, text)
	}
}

func TestGORM(t *testing.T) {
	log := &changes{Interface: logger.Discard}
	db, err := gorm.Open(postgres.Open(newServer(t)), &gorm.Config{Logger: log})
	check(t, err)
	check(t, db.AutoMigrate(&Author{}, &Essay{}))
	log.seen = nil
	check(t, db.AutoMigrate(&Author{}, &Essay{}))
	expect(t, log.seen, nil)

	check(t, db.Create(&[]Author{{Name: "Ines", Essays: []Essay{{Title: "Mud", Fee: 1.5}}}, {Name: "Omar"}}).Error)
	check(t, db.Delete(&Author{}, "name = ?", "Omar").Error)
	var authors []Author
	check(t, db.Preload("Essays").Find(&authors).Error)
	expect(t, len(authors), 1)
	expect(t, authors[0].Essays, []Essay{{1, 1, "Mud", 1.5}})
}
