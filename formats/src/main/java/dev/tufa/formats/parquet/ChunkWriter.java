package dev.tufa.formats.parquet;

import com.google.common.io.CountingOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Packs the pages of one column in one row group, and holds them until the group is complete. */
final class ChunkWriter implements PageWriter {
  private static final int MAX_NOTED_BYTES = 256;

  private final ColumnDescriptor leaf;
  private final Type type;
  private final CompressionCodec codec;
  private final ByteArrayOutputStream dictionary = new ByteArrayOutputStream();
  private final ByteArrayOutputStream pages = new ByteArrayOutputStream();
  private final Set<org.apache.parquet.format.Encoding> encodings =
      EnumSet.noneOf(org.apache.parquet.format.Encoding.class);
  private final Statistics<?> statistics;
  private long valueCount;
  private long plainBytes;

  ChunkWriter(ColumnDescriptor leaf, Type type, CompressionCodec codec) {
    this.leaf = leaf;
    this.type = type;
    this.codec = codec;
    statistics = Statistics.createStats(leaf.getPrimitiveType());
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int values,
      int rows,
      Statistics<?> ofPage,
      SizeStatistics sizes,
      GeospatialStatistics places,
      Encoding repetitions,
      Encoding definitions,
      Encoding encoding)
      throws IOException {
    writePage(bytes, values, rows, ofPage, repetitions, definitions, encoding);
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int values,
      int rows,
      Statistics<?> ofPage,
      Encoding repetitions,
      Encoding definitions,
      Encoding encoding)
      throws IOException {
    DataPageHeader header =
        new DataPageHeader(values, note(encoding), note(definitions), note(repetitions));
    add(pages, new PageHeader().setType(PageType.DATA_PAGE).setData_page_header(header), bytes);
    statistics.mergeStatistics(ofPage);
    valueCount += values;
  }

  @Deprecated
  @Override
  public void writePage(
      BytesInput bytes,
      int values,
      Statistics<?> ofPage,
      Encoding repetitions,
      Encoding definitions,
      Encoding encoding) {
    throw new UnsupportedOperationException("The library always gives the number of rows");
  }

  @Override
  public void writePageV2(
      int rows,
      int nulls,
      int values,
      BytesInput repetitions,
      BytesInput definitions,
      Encoding encoding,
      BytesInput data,
      Statistics<?> ofPage) {
    throw new UnsupportedOperationException(
        "Pages are of the first version, which every reader knows");
  }

  @Override
  public void writeDictionaryPage(DictionaryPage page) throws IOException {
    DictionaryPageHeader header =
        new DictionaryPageHeader(page.getDictionarySize(), note(page.getEncoding()));
    add(
        dictionary,
        new PageHeader().setType(PageType.DICTIONARY_PAGE).setDictionary_page_header(header),
        page.getBytes());
  }

  private org.apache.parquet.format.Encoding note(Encoding encoding) {
    var stored = org.apache.parquet.format.Encoding.valueOf(encoding.name());
    encodings.add(stored);
    return stored;
  }

  private void add(ByteArrayOutputStream out, PageHeader header, BytesInput bytes)
      throws IOException {
    ByteArrayOutputStream plain = new ByteArrayOutputStream(Math.toIntExact(bytes.size()));
    bytes.writeAllTo(plain);
    byte[] packed = Codec.pack(codec, plain.toByteArray());
    int before = out.size();
    Util.writePageHeader(
        header
            .setUncompressed_page_size(plain.size())
            .setCompressed_page_size(packed.length)
            .setCrc(ChunkReader.checksum(packed)),
        out);
    plainBytes += out.size() - before + plain.size();
    out.write(packed);
  }

  @Override
  public long getMemSize() {
    return pages.size();
  }

  @Override
  public long allocatedSize() {
    return pages.size();
  }

  @Override
  public String memUsageString(String prefix) {
    return prefix + pages.size();
  }

  ColumnChunk writeTo(CountingOutputStream file) throws IOException {
    long start = file.getCount();
    dictionary.writeTo(file);
    pages.writeTo(file);
    ColumnMetaData chunk =
        new ColumnMetaData(
            type,
            List.copyOf(encodings),
            List.of(leaf.getPath()),
            codec,
            valueCount,
            plainBytes,
            file.getCount() - start,
            start + dictionary.size());
    if (dictionary.size() > 0) {
      chunk.setDictionary_page_offset(start);
    }
    var noted = new org.apache.parquet.format.Statistics().setNull_count(statistics.getNumNulls());
    if (hasExtremes()) {
      noted.setMin_value(statistics.getMinBytes()).setMax_value(statistics.getMaxBytes());
    }
    return new ColumnChunk(0).setMeta_data(chunk.setStatistics(noted));
  }

  /**
   * Readers disagree on where NaN lies, and the library orders a DECIMAL's bytes without their
   * sign.
   */
  private boolean hasExtremes() {
    return statistics.hasNonNullValue()
        && statistics.getNanCount() <= 0
        && type != Type.FIXED_LEN_BYTE_ARRAY
        && statistics.isSmallerThan(MAX_NOTED_BYTES);
  }
}
