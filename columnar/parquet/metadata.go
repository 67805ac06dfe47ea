package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These are the parts of Parquet's Thrift structures that the reader uses. The format
// package's own cannot tell a count or checksum that is absent from one that is zero, and
// decoding all their fields takes longer.

type footer struct {
	Schema    []schemaElement `thrift:"2,required"`
	RowGroups []rowGroup      `thrift:"4,required"`
	CreatedBy string          `thrift:"6,optional"`
	Orders    []columnOrder   `thrift:"7,optional"`
}

type schemaElement struct {
	Physical   thrift.Null[format.Type]              `thrift:"1,optional"`
	Length     int32                                 `thrift:"2,optional"`
	Repetition format.FieldRepetitionType            `thrift:"3,optional"`
	Name       string                                `thrift:"4,required"`
	Children   int32                                 `thrift:"5,optional"`
	Converted  thrift.Null[deprecated.ConvertedType] `thrift:"6,optional"`
	Scale      int32                                 `thrift:"7,optional"`
	Precision  int32                                 `thrift:"8,optional"`
	Logical    thrift.Null[format.LogicalType]       `thrift:"10,optional"`
}

type columnOrder struct {
	OfType  thrift.Null[format.TypeDefinedOrder] `thrift:"1,optional"`
	IEEE754 thrift.Null[format.TypeDefinedOrder] `thrift:"2,optional"`
}

type rowGroup struct {
	Chunks []columnChunk `thrift:"1,required"`
	Rows   int64         `thrift:"3,required"`
}

type columnChunk struct {
	OtherFile string                      `thrift:"1,optional"`
	Meta      thrift.Null[chunkMeta]      `thrift:"3,optional"`
	Crypto    format.ColumnCryptoMetaData `thrift:"8,optional"`
}

type chunkMeta struct {
	Physical         format.Type                `thrift:"1,required"`
	Codec            format.CompressionCodec    `thrift:"4,required"`
	Values           int64                      `thrift:"5,required"`
	Size             int64                      `thrift:"6,required"`
	StoredSize       int64                      `thrift:"7,required"`
	DataOffset       int64                      `thrift:"9,required"`
	DictionaryOffset int64                      `thrift:"11,optional"`
	Stats            statistics                 `thrift:"12,optional"`
	PageEncodings    []format.PageEncodingStats `thrift:"13,optional"`
}

// start is the offset of the first page. Writers put zero for a page that is not there.
func (m *chunkMeta) start() int64 {
	if m.DictionaryOffset > 0 && (m.DictionaryOffset < m.DataOffset || m.DataOffset == 0) {
		return m.DictionaryOffset
	}
	return m.DataOffset
}

type statistics struct {
	SignedMax []byte             `thrift:"1,optional"`
	SignedMin []byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64] `thrift:"3,optional"`
	Distinct  int64              `thrift:"4,optional"`
	Max       []byte             `thrift:"5,optional"`
	Min       []byte             `thrift:"6,optional"`
	NaNs      thrift.Null[int64] `thrift:"9,optional"`
}

type pageHeader struct {
	Type       format.PageType                          `thrift:"1,required"`
	Size       int32                                    `thrift:"2,required"`
	StoredSize int32                                    `thrift:"3,required"`
	Checksum   thrift.Null[int32]                       `thrift:"4,optional"`
	V1         thrift.Null[format.DataPageHeader]       `thrift:"5,optional"`
	Dictionary thrift.Null[format.DictionaryPageHeader] `thrift:"7,optional"`
	V2         thrift.Null[format.DataPageHeaderV2]     `thrift:"8,optional"`
}

func isDictionary(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary //nolint:staticcheck // writers still use the old name
}
