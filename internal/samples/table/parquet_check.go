package table

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
)

func openParquet(s *Stream) (*parquet.File, error) {
	content, size, err := s.randomAccess()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(int(min(size, 256<<10))),
		parquet.FileCompressionCodecs(boundedCodec{&parquet.Snappy, snappyLength}, boundedCodec{&parquet.Zstd, zstdLength}))
	if err != nil {
		return nil, err
	}
	var unpacked int64
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			unpacked += min(max(chunk.MetaData.TotalUncompressedSize, 0), MaxBytes+1)
		}
	}
	return file, checkUnpacked(unpacked, size)
}

// boundedCodec is a codec whose data states its own unpacked length, which its decoder would allocate.
type boundedCodec struct {
	compress.Codec
	length func(packed []byte) uint64
}

// Decode unpacks a page, if it fits the buffer that the library has made from the page's header.
func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) {
	if c.length(src) > uint64(cap(dst)) {
		return nil, errPage
	}
	return c.Codec.Decode(dst, src)
}

func snappyLength(packed []byte) uint64 {
	length, _ := binary.Uvarint(packed)
	return length
}

func zstdLength(packed []byte) uint64 {
	var h zstd.Header
	_ = h.Decode(packed) // The decoder reports a damaged header.
	return h.FrameContentSize
}

// pageHeader is the sizes in a format.PageHeader, without the statistics, which have lengths of their own.
type pageHeader struct {
	Unpacked   int32      `thrift:"2"`
	Stored     int32      `thrift:"3"`
	Data       pageCounts `thrift:"5"`
	Dictionary pageCounts `thrift:"7"`
	DataV2     pageCounts `thrift:"8"`
}

type pageCounts struct {
	Values int32 `thrift:"1"`
}

var errPage = errors.New("a page disagrees with the index")

// checkColumn walks over a column's pages, and holds their sizes to those in the file's index.
// The library allocates whatever a page declares, before it reads it.
func checkColumn(file *parquet.File, column parquet.LeafColumn) error {
	pages := bufio.NewReaderSize(nil, 512)
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	var total int64
	for _, group := range file.Metadata().RowGroups {
		chunk := &group.Columns[column.ColumnIndex].MetaData
		start, values := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), int64(0)
		end := min(start+chunk.TotalCompressedSize, file.Size())
		for start < end {
			section := io.NewSectionReader(file, start, end-start)
			pages.Reset(section)
			var h pageHeader
			if decoder.Decode(&h) != nil {
				return errPage
			}
			read, _ := section.Seek(0, io.SeekCurrent)
			start += read - int64(pages.Buffered()) + int64(h.Stored)
			values += int64(h.Data.Values) + int64(h.DataV2.Values)
			if start > end || int64(h.Unpacked) > chunk.TotalUncompressedSize || h.Dictionary.Values/8 > h.Unpacked || min(h.Stored, h.Data.Values, h.DataV2.Values) < 0 {
				return errPage
			}
		}
		if total += values; values != chunk.NumValues {
			return errPage
		}
	}
	if total < file.NumRows() || total > file.NumRows() && column.MaxRepetitionLevel == 0 {
		return errPage
	}
	return nil
}
