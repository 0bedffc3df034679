package storage

import (
	"reflect"
	"testing"

	"github.com/tributarydb/tributary/sql/storedtest"
)

func TestPreparedRecordsKeepTheirStoredFields(t *testing.T) {
	storedtest.CheckFields(t, "../testdata/format/fields/storage.txt", reflect.TypeFor[preparedRecord]())
}
