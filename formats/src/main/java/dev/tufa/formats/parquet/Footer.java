package dev.tufa.formats.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tufa.formats.text.ColumnNames;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** A file's columns and row groups, as its end lists them. */
final class Footer {
  static final String MAGIC = "PAR1";
  private static final int TAIL_BYTES = 8;

  final List<Field> fields;
  final List<RowGroup> groups;
  private final List<String> names;
  private final int[] firstLeaves;

  private Footer(FileMetaData data) throws IOException {
    fields = Field.read(data.schema.iterator(), 0).children();
    groups = data.row_groups;
    names = ColumnNames.distinct(fields.stream().map(Field::name).toList());
    firstLeaves = new int[fields.size() + 1];
    for (int i = 0; i < fields.size(); i++) {
      firstLeaves[i + 1] = firstLeaves[i] + fields.get(i).leafCount();
    }
    if (fields.isEmpty()
        || groups.stream().mapToLong(group -> group.num_rows).sum() != data.num_rows) {
      throw new IOException("its footer does not add up");
    }
  }

  static Footer read(FileChannel file) throws IOException {
    long end = file.size() - TAIL_BYTES;
    byte[] tail = from(file, Math.max(0, end)).readNBytes(TAIL_BYTES);
    String magic = end < 0 ? "" : new String(tail, 4, 4, US_ASCII);
    if (!magic.equals(MAGIC)) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          magic.equals("PARE")
              ? "The Parquet file is encrypted, which Tufa cannot read."
              : "This is no Parquet file, or its end is missing.");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length <= 0 || length > end) {
      throw new IOException("its footer is longer than the file");
    }
    return new Footer(Util.readFileMetaData(from(file, end - length), length));
  }

  /** Closing it would close the file. */
  static InputStream from(FileChannel file, long position) throws IOException {
    return new BufferedInputStream(Channels.newInputStream(file.position(position)));
  }

  List<String> names() {
    return names;
  }

  /** Fails if Tufa lacks it. */
  DataType typeOf(int field) {
    try {
      if (fields.get(field).isRepeated()) {
        throw Meaning.lacking("REPEATED");
      }
      return Decoding.typeOf(fields.get(field));
    } catch (TufaException e) {
      throw new TufaException(
          e.code(),
          "The column '%s' holds a %s, a type that Tufa lacks. Name the other columns."
              .formatted(names.get(field), e.getMessage()),
          e);
    }
  }

  List<ColumnChunk> chunksOf(int field, RowGroup group) {
    return group.columns.subList(firstLeaves[field], firstLeaves[field + 1]);
  }
}
