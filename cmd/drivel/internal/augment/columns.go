package augment

import (
	"bufio"
	"encoding/csv"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"
)

// trainingColumns are those of schemas.TrainingRow. JSON leaves out a null context.
var trainingColumns = []string{"context", "text", "label", "rubbish", "row_index", "finding"}

// columnsOf names the columns of a file, by its format. It gives none for a file that is not of that format.
var columnsOf = map[string]func(*io.SectionReader) []string{
	"csv": func(file *io.SectionReader) []string {
		header, _ := csv.NewReader(io.LimitReader(file, 1<<10)).Read()
		return header
	},
	"jsonl": func(file *io.SectionReader) (names []string) {
		const longestRow = 16 << 20
		first, _ := bufio.NewReader(io.LimitReader(file, longestRow)).ReadString('\n')
		gjson.Parse(first).ForEach(func(key, _ gjson.Result) bool {
			names = append(names, key.Str)
			return true
		})
		return names
	},
	"parquet": func(file *io.SectionReader) (names []string) {
		if f, err := parquet.OpenFile(file, file.Size()); err == nil {
			for _, field := range f.Schema().Fields() {
				names = append(names, field.Name())
			}
		}
		return names
	},
	"arrow": func(file *io.SectionReader) (names []string) {
		if f, err := ipc.NewFileReader(file); err == nil {
			defer f.Close()
			for _, field := range f.Schema().Fields() {
				names = append(names, field.Name)
			}
		}
		return names
	},
}
