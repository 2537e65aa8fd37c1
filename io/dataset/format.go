package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drivel-go/drivel/internal/fault"
)

// A source is an open file of any format.
type source interface {
	columns() []string
	// records can be called once. Each record has the wanted columns' cells, and
	// an empty one for a column of -1 or a null.
	records(wanted []int) iter.Seq2[record, error]
}

type record struct {
	cells []string
	fault string
	// warning says how the whole file was read, which this record shows.
	warning string
	// place is that of schemas.Row.
	place int64
}

// headBytes is how much of a text file is looked at to find its layout.
const headBytes = 1 << 18

var (
	formats     = []string{"csv", "tsv", "jsonl", "lines", "parquet", "arrow", "xlsx", "fasttext", "label-first", "label-last", classFolders}
	byExtension = map[string]string{
		".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl",
		".parquet": "parquet", ".pq": "parquet", ".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow", ".xlsx": "xlsx",
	}
	startsJSON = regexp.MustCompile(`^\[?\s*\{\s*"`)
	sparkPart  = regexp.MustCompile(`(^|/)part-\d+-.*[-.]c\d{3}\.`)
	// fenced is a whole file that was pasted from Markdown.
	fenced    = regexp.MustCompile("(?s)^\\s*```\\w*[ \r]*\n(.*\n)```\\s*$")
	errNoRows = errors.New("it is empty")
)

// damaged explains a decoder's error, unless it is one of ours.
func damaged(err error) error {
	if errors.Is(err, fault.ErrInvalid) {
		return err
	}
	return fault.Invalid("it is damaged or cut short: %w", err)
}

func begins(r *bufio.Reader, magic string) bool {
	head, _ := r.Peek(len(magic))
	return string(head) == magic
}

// decode is told whether all the rows will be read, or only the columns.
func decode(file *io.SectionReader, split Split, o Options, all bool, use func(source) error) error {
	r := bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
	if open := unpacker(r); open != nil {
		return unpack(file, all, open, func(contents io.Reader) error { return decodePlain(bufio.NewReader(contents), nil, split, o, use) })
	}
	return decodePlain(r, file, split, o, use)
}

// unread are the first bytes of formats that drivel does not read, and what to do about each.
var unread = [][2]string{
	{"\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password; save it as .xlsx without one"},
	{"Obj\x01", "Avro; export it as Parquet"}, {"ORC\x0a", "ORC; export it as Parquet"},
	{"\xfd7zXZ", "compressed with xz; use gzip or zstd"}, {"BZh91AY", "compressed with bzip2; use gzip or zstd"},
	{"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
}

// decodePlain reads a file that is not compressed. file is nil if it can only be streamed.
func decodePlain(r *bufio.Reader, file *io.SectionReader, split Split, o Options, use func(source) error) error {
	for _, kind := range unread {
		if begins(r, kind[0]) {
			return fault.Invalid("it is %s", kind[1])
		}
	}
	format := cmp.Or(o.Format, byExtension[extension(split.File)])
	switch _, err := r.Peek(1); {
	case err == io.EOF && format != classFolders:
		return errNoRows
	case slices.Contains([]string{".tar", ".tgz"}, extension(split.File)):
		return fault.Invalid("it is a tar archive; unpack it")
	case o.Format == "" && slices.Contains([]string{".yaml", ".yml"}, extension(split.File)):
		return errYAML
	case begins(r, "PK\x03\x04"), o.Format == "xlsx":
		return seekable(file, r, func(f *io.SectionReader) error { return decodeWorkbook(f, o, use) })
	case o.Sheet != "":
		return fault.Invalid("it is not a workbook, so --sheet means nothing")
	case begins(r, "ARROW1"):
		return seekable(file, r, func(f *io.SectionReader) error { return decodeArrowFile(f, use) })
	case begins(r, "\xff\xff\xff\xff"), format == "arrow":
		return decodeArrowStream(r, &allowance{size: split.Size}, use)
	case begins(r, "PAR1\x15"), format == "parquet":
		return seekable(file, r, func(f *io.SectionReader) error { return decodeParquet(f, split, use) })
	}
	return decodeText(r, file, format, split.File, o, use)
}

// A textStream is a file's characters, in UTF-8.
type textStream struct {
	*bufio.Reader
	// stored is the file, if it holds these very bytes and can be read at any of them.
	stored *io.SectionReader
}

// textOf leaves bad UTF-8 as it is, so that it is reported.
func textOf(raw *bufio.Reader, stored *io.SectionReader, encodingName string) textStream {
	const utf8Mark = "\xef\xbb\xbf"
	if begins(raw, utf8Mark) {
		skipped, _ := raw.Discard(len(utf8Mark)) // it has just been peeked
		if stored != nil {
			stored = io.NewSectionReader(stored, int64(skipped), stored.Size()-int64(skipped))
		}
		return textStream{bufio.NewReaderSize(raw, headBytes), stored}
	}
	charset, _ := htmlindex.Get(encodingName)
	if charset == nil {
		charset = unicode.UTF8
	}
	hasUTF16Mark := begins(raw, "\xff\xfe") || begins(raw, "\xfe\xff")
	if charset == unicode.UTF8 && !hasUTF16Mark {
		return textStream{bufio.NewReaderSize(raw, headBytes), stored}
	}
	return textStream{Reader: bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(charset.NewDecoder())), headBytes)}
}

func decodeText(raw *bufio.Reader, stored *io.SectionReader, format, file string, o Options, use func(source) error) error {
	r := textOf(raw, stored, o.Encoding)
	head, err := r.Peek(headBytes)
	if err != nil && err != io.EOF {
		return damaged(err)
	}
	headIsAll := err == io.EOF && format != classFolders
	if inner, isFenced := unfence(head); headIsAll && isFenced {
		head = bytes.Clone(inner)
		r.Reset(bytes.NewReader(head))
		r.stored = nil
	}
	content := bytes.TrimSpace(head)
	switch {
	case len(content) == 0 && headIsAll:
		return errNoRows
	case bytes.Count(head, []byte{0}) > len(head)/16+1:
		return fault.Invalid("it is not text; if it is UTF-16, give --encoding utf-16le")
	case format == classFolders:
		return use(document{r.Reader, file})
	case partings[format] != nil:
		return use(labelledLines{newLines(r, head), partings[format]})
	case format == "jsonl", format == "" && startsJSON.Match(content):
		return decodeJSON(r, bytes.Clone(head), o, use)
	case format == "lines":
		return use(plainLines{newLines(r, head)})
	}
	return decodeTableOrLines(r, head, format, file, o, use)
}

// unfence gives what lies in a Markdown code block, if the text is just one.
func unfence(text []byte) (inner []byte, isFenced bool) {
	found := fenced.FindSubmatch(text)
	if found == nil || bytes.Contains(found[1], []byte("```")) {
		return nil, false
	}
	return found[1], true
}

var (
	errYAML = fault.InFlag("input-format", fault.Invalid("it is YAML, whose lines are not texts; export it as CSV or JSON Lines, with a text and a label in each row"))
	// yamlLine is a key with or without its value, an item, a comment, a mark between documents, or something indented.
	yamlLine = regexp.MustCompile(`^([\w-]+:(\s|$)|- |#|---\s*$|\s)`)
	// yamlNesting is a key with no value of its own, and then an item or an indented key.
	yamlNesting = regexp.MustCompile(`(?m)^[ -]*[\w-]+:( [|>]-?)?\r?\n\s*(- |  [\w-]+:)|^- [\w-]+: .*\n  [\w-]+: `)
)

// looksLikeYAML needs both every line and some nesting, since a list of texts may start each with a dash or a speaker.
func looksLikeYAML(head []byte) bool {
	whole := head[:bytes.LastIndexByte(head, '\n')+1]
	for line := range bytes.Lines(whole) {
		if !yamlLine.Match(line) {
			return false
		}
	}
	return yamlNesting.Match(whole)
}

// decodeTableOrLines tells delimited text from one text a line, and refuses a file that may be either.
func decodeTableOrLines(r textStream, head []byte, format, file string, o Options, use func(source) error) error {
	l := sniff(head, format, sparkPart.MatchString(file), o)
	isDelimited := l.delimiter != ""
	namesLabels := len(conventional(l.names, labelNames)) > 0
	hasHeader := l.named || l.rowNames || namesLabels
	startsLikeTable := isDelimited && l.line == 1 && l.named && namesLabels
	switch {
	case format != "", o.NoHeader:
		// The flags say that it is a table.
	case isDelimited && hasHeader && l.fit() >= 0.8:
		// So do its header and most of its rows.
	case looksLikeYAML(head):
		return errYAML
	case looksLikeFastText(head):
		return use(labelledLines{newLines(r, head), partFastText})
	case startsLikeTable:
		return fault.InFlag("input-format", fault.Invalid("its first line looks like a header, but few of its rows have those %d fields between %q; say what it is with --input-format csv or lines", l.width, l.delimiter))
	case isDelimited && l.fit() == 1 && l.rows >= 5, l.delimiter == "\t" && l.fit() >= 0.6 && l.rows >= 2:
		return fault.InFlag("input-format", fault.Invalid("its lines have %d fields between %q, so it may be a table or one text a line; say which with --input-format csv or lines", l.width, l.delimiter))
	default:
		return use(plainLines{newLines(r, head)})
	}
	s, err := newDelimited(newLines(r, head), l)
	if err != nil {
		return err
	}
	return use(s)
}

// An encodingCheck finds a UTF-8 file that is read in an encoding of one byte a character, which turns "café" into "cafÃ©".
type encodingCheck struct {
	// encoder is nil for any other encoding.
	encoder *encoding.Encoder
	// Some text goesBeyond ASCII, and the bytes of some text show that the file isNotUTF8.
	goesBeyond, isNotUTF8 bool
}

func newEncodingCheck(name string) (c encodingCheck) {
	charset, _ := htmlindex.Get(name) // the options have been validated
	if _, oneByte := charset.(*charmap.Charmap); oneByte {
		c.encoder = charset.NewEncoder()
	}
	return c
}

func (c *encodingCheck) see(text string) {
	if c.encoder == nil || c.isNotUTF8 {
		return
	}
	if stored, err := c.encoder.String(text); err == nil && stored != text {
		c.goesBeyond = true
		c.isNotUTF8 = !utf8.ValidString(stored)
	}
}

// err is for the end of the file.
func (c *encodingCheck) err(name string) error {
	if c.goesBeyond && !c.isNotUTF8 {
		return fault.Invalid("it is UTF-8, which --encoding %s would garble; leave that out", name)
	}
	return nil
}
