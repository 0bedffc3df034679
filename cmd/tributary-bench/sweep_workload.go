package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/cmd/tributary-bench/lab"
	"github.com/tributarydb/tributary/cmd/tributary-bench/report"
	"github.com/tributarydb/tributary/cmd/tributary-bench/tpch"
)

// standardKeys has the distribution column of each large table of a standard workload. The others become reference tables.
var standardKeys = map[string]map[string]string{
	"tpch": {"orders": "o_orderkey", "lineitem": "l_orderkey"},
	"tpcds": {
		"store_sales": "ss_item_sk", "store_returns": "sr_item_sk", "catalog_sales": "cs_item_sk", "catalog_returns": "cr_item_sk",
		"web_sales": "ws_item_sk", "web_returns": "wr_item_sk", "inventory": "inv_item_sk",
	},
}

// findWorkload reads the folder that the file names, or else generates TPC-H.
func (s *sweep) findWorkload() (*workload, error) {
	if s.Dir != "" {
		return readWorkload(s.Dir, s.Only)
	} else if s.Workload != "tpch" {
		return nil, fmt.Errorf("the workload %s needs --dir, a folder with its schema, data and queries", s.Workload)
	}
	data, queries, err := findTPCH(s.Lab, "", strings.Join(s.Only, ","), s.Scale)
	w := &workload{schema: tpch.Schema, files: map[string]string{}, queries: queries, headless: true}
	for _, table := range tpch.Tables {
		w.files[`"`+table.Name+`"`] = table.Path(data.dir)
	}
	return w, err
}

// loadWorkload distributes Tributary's tables if there are shards. PostgreSQL's stay its own.
func (s *sweep) loadWorkload(ctx context.Context, p *lab.Peer, w *workload) error {
	if err := p.Exec(ctx, w.schema); err != nil {
		return err
	}
	var afterwards []string
	distributed := s.Shards > 0 && p.System == report.Tributary
	for _, table := range slices.Sorted(maps.Keys(w.files)) {
		file, err := os.Open(w.files[table])
		if err != nil {
			return err
		}
		_, err = p.Conn.CopyFrom(ctx, file, fmt.Sprintf("COPY %s FROM STDIN (FORMAT csv, HEADER %t)", table, !w.headless))
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("%s: loading %s: %w", p.System, table, err)
		}
		if key := standardKeys[s.Workload][strings.Trim(table, `"`)]; distributed && key != "" {
			afterwards = append(afterwards, fmt.Sprintf("SELECT create_distributed_table(%s, '%s')", literal(table), key))
		} else if distributed {
			afterwards = append(afterwards, fmt.Sprintf("SELECT create_reference_table(%s)", literal(table)))
		}
	}
	if s.Workload == "tpch" && (distributed || p.System == report.Postgres) {
		afterwards = append(afterwards, tpch.Indexes)
	}
	return p.Exec(ctx, afterwards...)
}
