package engine

import (
	"reflect"
	"testing"

	"github.com/tributarydb/tributary/sql/storedtest"
)

func TestPreparedTransactionsKeepTheirStoredFields(t *testing.T) {
	storedtest.CheckFields(t, "../../testdata/format/fields/engine.txt", reflect.TypeFor[preparedTransaction]())
}
