package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/internal/storage"
)

// Table is a table as of one metadata file.
type Table struct {
	*Metadata
	File   string // the metadata file's address
	Folder string // where the table lies
	Files  *Files
}

var metadataVersion = regexp.MustCompile(`^v?(\d+)[-.]`)

// IsMetadataFile reports whether an address is spelled like a metadata file.
func IsMetadataFile(address string) bool {
	return strings.HasSuffix(address, ".json") || strings.HasSuffix(address, ".json.gz")
}

// Split cuts an address at its last slash.
func Split(address string) (folder, name string) {
	i := strings.LastIndexByte(address, '/')
	return address[:max(i, 0)], address[i+1:]
}

// FolderOf returns the folder of the table that a target lies in. The target is
// that folder, its metadata folder or a metadata file.
func FolderOf(target string) string {
	if IsMetadataFile(target) {
		target, _ = Split(target)
	}
	return strings.TrimSuffix(target, "/metadata")
}

// Version returns the number in a metadata file's name, or -1.
func Version(address string) int64 {
	_, name := Split(address)
	if m := metadataVersion.FindStringSubmatch(name); m != nil {
		if n, err := strconv.ParseInt(m[1], 10, 64); err == nil {
			return n
		}
	}
	return -1
}

// Open reads the table at a normalized, absolute target.
func Open(ctx context.Context, reader *storage.Reader, target string) (*Table, error) {
	candidates := []string{target}
	if !IsMetadataFile(target) {
		var err error
		if candidates, err = newestMetadata(ctx, reader, FolderOf(target)); err != nil {
			return nil, err
		}
	}
	var t *Table
	for _, file := range candidates {
		m, err := readMetadata(ctx, reader, file)
		if err != nil {
			return nil, err
		}
		sameHistory := t != nil && m.Identity() == t.Identity() && Version(file) != Version(t.File)
		if t == nil || (!sameHistory && m.UpdatedMs > t.UpdatedMs) {
			t = &Table{Metadata: m, File: file, Folder: FolderOf(target)}
		}
	}
	t.Files = newFiles(reader, t.Folder, t.Location)
	return t, nil
}

func readMetadata(ctx context.Context, reader *storage.Reader, file string) (*Metadata, error) {
	data, err := reader.ReadAll(ctx, file)
	if err != nil {
		return nil, err
	}
	m, err := ParseMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	}
	return m, nil
}

// ErrNoTable means that a folder holds no metadata file.
var ErrNoTable = errors.New("is not an Iceberg table: it has no metadata/*.metadata.json")

// newestMetadata lists the files that may be current, highest version first.
// version-hint.text is often stale, so it only settles ties. A table that was
// made again in the same folder repeats versions, and then its newest file has
// the highest version that occurs twice.
func newestMetadata(ctx context.Context, reader *storage.Reader, folder string) ([]string, error) {
	entries, err := reader.List(ctx, folder+"/metadata")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	byVersion := map[int64][]string{}
	highest, highestTwice := int64(-1), int64(-1)
	for _, e := range entries {
		if e.Folder || !IsMetadataFile(e.Name) || !strings.Contains(e.Name, "metadata.json") || e.Name[0] == '.' {
			continue
		}
		v := Version(e.Name)
		byVersion[v] = append(byVersion[v], folder+"/metadata/"+e.Name)
		if highest = max(highest, v); len(byVersion[v]) > 1 {
			highestTwice = max(highestTwice, v)
		}
	}
	files := byVersion[highest]
	if len(files) == 0 {
		return nil, fmt.Errorf("%s %w", folder, ErrNoTable)
	}
	if len(files) > 1 {
		hint, _ := reader.ReadAll(ctx, folder+"/metadata/version-hint.text")
		stem := folder + "/metadata/" + cmp.Or(strings.TrimSpace(string(hint)), "/")
		if i := slices.IndexFunc(files, func(f string) bool { return f == stem || f == stem+".metadata.json" }); i >= 0 {
			return files[i : i+1], nil
		}
	} else if highestTwice >= 0 {
		files = append(files, byVersion[highestTwice]...)
	}
	return files, nil
}

// maxWarehouseDepth is how many folders of namespaces Discover looks through.
const maxWarehouseDepth = 4

// Discover returns the folders of the tables at or below a folder.
func Discover(ctx context.Context, reader *storage.Reader, folder string) ([]string, error) {
	return discover(ctx, reader, folder, maxWarehouseDepth)
}

func discover(ctx context.Context, reader *storage.Reader, folder string, depth int) ([]string, error) {
	entries, err := reader.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	if slices.Contains(entries, storage.Entry{Name: "metadata", Folder: true}) {
		if _, err := newestMetadata(ctx, reader, folder); !errors.Is(err, ErrNoTable) {
			return []string{folder}, nil
		}
	}
	var tables []string
	for _, e := range entries {
		if !e.Folder || e.Name[0] == '.' || depth == 0 {
			continue
		}
		below, err := discover(ctx, reader, folder+"/"+e.Name, depth-1)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			// Auditing the folder reports the fault, and the other tables go on.
			below = []string{folder + "/" + e.Name}
		}
		tables = append(tables, below...)
	}
	return tables, ctx.Err()
}

// Earlier reads a metadata file that the table's metadata-log names.
func (t *Table) Earlier(ctx context.Context, recorded string) (*Metadata, error) {
	data, err := t.Files.ReadAll(ctx, recorded)
	if err != nil {
		return nil, err
	}
	return ParseMetadata(data)
}

// Logs reports whether the metadata-log names a file.
func (m *Metadata) Logs(name string) bool {
	for _, entry := range m.MetadataLog {
		if _, logged := Split(entry.File); logged == name {
			return true
		}
	}
	return false
}
