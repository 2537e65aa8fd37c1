package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/drivel-go/drivel/io/dataset"
)

// columnsCommand tells the Python package which columns of a table an audit would read, so that it saves no others.
func columnsCommand() *cobra.Command {
	var out output
	var data dataset.Options
	c := &cobra.Command{Use: "columns INPUT", Hidden: true, Args: one("INPUT", "a file")}
	c.RunE = out.running(func(ctx context.Context, args []string) error {
		d, _, err := dataset.Open(ctx, args[0], data)
		if err != nil {
			return err
		}
		o := d.Options
		return printJSON(append([]string{o.TextColumn, o.ContextColumn, o.LabelColumn, o.IDColumn}, o.Keep...))
	})
	declareData(c.Flags(), &data)
	declareColumns(c.Flags(), &data)
	out.declare(c.Flags())
	return c
}
