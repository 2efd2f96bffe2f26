package dev.tufa.formats.parquet;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** The pages of one column in one row group, each read and unpacked when it is asked for. */
final class ChunkReader implements PageReader {
  private static final int MAX_PAGE_BYTES = 256 << 20;

  private final FileChannel file;
  private final ColumnMetaData chunk;
  private long position;
  private long valuesRead;

  private record Page(PageHeader header, byte[] bytes) {}

  ChunkReader(FileChannel file, ColumnMetaData chunk) {
    this.file = file;
    this.chunk = chunk;
    long dictionary = chunk.dictionary_page_offset;
    position =
        dictionary > 0 && dictionary < chunk.data_page_offset ? dictionary : chunk.data_page_offset;
  }

  @Override
  public long getTotalValueCount() {
    return chunk.num_values;
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      if (!Util.readPageHeader(Footer.from(file, position)).isSetDictionary_page_header()) {
        return null;
      }
      Page page = nextPage();
      int count = page.header.dictionary_page_header.num_values;
      if (count < 0 || count > page.header.uncompressed_page_size) {
        throw new IOException("a dictionary has more values than bytes");
      }
      return new DictionaryPage(
          unpack(page, 0), count, encoding(page.header.dictionary_page_header.encoding));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      while (valuesRead < chunk.num_values) {
        Page page = nextPage();
        DataPage data =
            page.header.isSetData_page_header()
                ? firstVersion(page)
                : page.header.isSetData_page_header_v2() ? secondVersion(page) : null;
        if (data != null) {
          valuesRead += data.getValueCount();
          return data;
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage firstVersion(Page page) throws IOException {
    DataPageHeader header = page.header.data_page_header;
    return new DataPageV1(
        unpack(page, 0),
        header.num_values,
        page.header.uncompressed_page_size,
        null,
        encoding(header.repetition_level_encoding),
        encoding(header.definition_level_encoding),
        encoding(header.encoding));
  }

  /** Its levels are never packed. */
  private DataPage secondVersion(Page page) throws IOException {
    DataPageHeaderV2 header = page.header.data_page_header_v2;
    int repetitions = header.repetition_levels_byte_length;
    int levels = repetitions + header.definition_levels_byte_length;
    return DataPageV2.uncompressed(
        header.num_rows,
        header.num_nulls,
        header.num_values,
        BytesInput.from(page.bytes, 0, repetitions),
        BytesInput.from(page.bytes, repetitions, levels - repetitions),
        encoding(header.encoding),
        header.is_compressed
            ? unpack(page, levels)
            : BytesInput.from(page.bytes, levels, page.bytes.length - levels),
        null);
  }

  private BytesInput unpack(Page page, int from) throws IOException {
    byte[] packed =
        from == 0 ? page.bytes : Arrays.copyOfRange(page.bytes, from, page.bytes.length);
    return BytesInput.from(
        Codec.unpack(chunk.codec, packed, page.header.uncompressed_page_size - from));
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }

  private Page nextPage() throws IOException {
    CountingInputStream in = new CountingInputStream(Footer.from(file, position));
    PageHeader header = Util.readPageHeader(in);
    if (Math.max(header.compressed_page_size, header.uncompressed_page_size) > MAX_PAGE_BYTES) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED, "A page is larger than 256 MB, or the file is damaged.");
    }
    if (header.compressed_page_size > file.size() - position) {
      throw new EOFException();
    }
    byte[] bytes = new byte[header.compressed_page_size];
    ByteStreams.readFully(in, bytes);
    position += in.getCount();
    if (header.isSetCrc() && header.crc != checksum(bytes)) {
      throw new IOException("a page does not match its checksum");
    }
    return new Page(header, bytes);
  }

  static int checksum(byte[] page) {
    CRC32 sum = new CRC32();
    sum.update(page);
    return (int) sum.getValue();
  }
}
