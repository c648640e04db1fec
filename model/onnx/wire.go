package onnx

import (
	"encoding/binary"
	"io"

	"gonum.org/v1/gonum/blas/blas64"
	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields of onnx.proto, by message.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata = 1, 2, 7, 8, 14
	opsetVersion                                                         = 2
	entryKey, entryValue                                                 = 1, 2
	graphNode, graphName, graphInitializer, graphInput, graphOutput      = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeOperator, nodeAttribute                   = 1, 2, 4, 5
	attributeName, attributeInt, attributeType                           = 1, 3, 20
	tensorDims, tensorType, tensorName, tensorRawData                    = 1, 2, 8, 9
	valueName, valueType                                                 = 1, 2
	typeTensor, tensorElement, tensorShape, shapeDim                     = 1, 1, 2, 1
	dimValue, dimName                                                    = 1, 2
)

// The values of its enumerations: three types of element, and one of attribute.
const (
	elementInt32, elementInt64, elementDouble = 6, 7, 11
	integerAttribute                          = 2
)

// message is an encoded protobuf message. Its methods append a field.
type message []byte

func (m message) number(field protowire.Number, n int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

// head starts a field of the given length in bytes.
func (m message) head(field protowire.Number, length int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(length))
}

func (m message) text(field protowire.Number, s string) message {
	return append(m.head(field, len(s)), s...)
}

func (m message) nested(field protowire.Number, inner message) message {
	return append(m.head(field, len(inner)), inner...)
}

// chunk is encoded bytes followed by a matrix that is encoded only as it is
// written, so that a large field's modes are never copied.
type chunk struct {
	head   message
	matrix blas64.General
}

func (c chunk) size() int { return len(c.head) + 8*c.matrix.Rows*c.matrix.Cols }

func write(w io.Writer, chunks []chunk) error {
	const piece = 4096
	var buffer []byte
	for _, c := range chunks {
		if _, err := w.Write(c.head); err != nil {
			return err
		}
		for i := range c.matrix.Rows {
			whole := c.matrix.Data[i*c.matrix.Stride:][:c.matrix.Cols]
			for row := whole; len(row) > 0; row = row[min(piece, len(row)):] {
				buffer = appendRaw(buffer[:0], row[:min(piece, len(row))])
				if _, err := w.Write(buffer); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func appendRaw[T int32 | int64 | float64](to []byte, values []T) []byte {
	to, _ = binary.Append(to, binary.LittleEndian, values) // it fails only for types of no fixed size
	return to
}
