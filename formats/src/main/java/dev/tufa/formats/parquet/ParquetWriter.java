package dev.tufa.formats.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes rows as a Parquet file, holding one row group at a time. */
public final class ParquetWriter {
  private static final int GROUP_ROWS = 1 << 17;
  private static final long GROUP_BYTES = 32 << 20;

  private final Schema schema;
  private final CompressionCodec codec;
  private final Field root;

  /** Reads the option {@code compression}. */
  public ParquetWriter(Schema schema, Settings options) {
    this.schema = schema;
    String name = options.choice("compression", "snappy", "zstd", "gzip", "uncompressed");
    codec = CompressionCodec.valueOf(name.toUpperCase(Locale.ROOT));
    root =
        Encoder.group(
            new SchemaElement("row"), schema.columns().stream().map(Encoder::fieldOf).toList());
  }

  /** Writes batches until the supplier gives null. */
  public void write(OutputStream out, Supplier<@Nullable Batch> batches) throws IOException {
    CountingOutputStream file = new CountingOutputStream(out);
    file.write(Footer.MAGIC.getBytes(US_ASCII));
    List<RowGroup> groups = new ArrayList<>();
    Group group = new Group();
    for (Batch rows = batches.get(); rows != null; rows = batches.get()) {
      for (int row = 0; row < rows.size(); row++) {
        group.add(rows, row);
        if (group.isFull()) {
          groups.add(group.writeTo(file));
          group = new Group();
        }
      }
    }
    if (group.rowCount > 0) {
      groups.add(group.writeTo(file));
    }
    long start = file.getCount();
    Util.writeFileMetaData(
        new FileMetaData(
                1,
                root.elements().toList(),
                groups.stream().mapToLong(each -> each.num_rows).sum(),
                groups)
            .setCreated_by("Tufa")
            .setColumn_orders(
                Collections.nCopies(
                    root.leafCount(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))),
        file);
    file.write(Ints.toByteArray(Integer.reverseBytes(Math.toIntExact(file.getCount() - start))));
    file.write(Footer.MAGIC.getBytes(US_ASCII));
  }

  private final class Group {
    private final Map<ColumnDescriptor, ChunkWriter> chunks = new LinkedHashMap<>();
    private final ColumnWriteStore columns;
    private final RecordConsumer records;
    private int rowCount;

    Group() {
      MessageType layout = Field.layoutOf(root.children());
      List<SchemaElement> leaves = root.elements().filter(SchemaElement::isSetType).toList();
      for (ColumnDescriptor leaf : layout.getColumns()) {
        chunks.put(leaf, new ChunkWriter(leaf, leaves.get(chunks.size()).type, codec));
      }
      columns =
          ParquetProperties.builder()
              .withSizeStatisticsEnabled(false)
              .build()
              .newColumnWriteStore(layout, chunks::get);
      records = new ColumnIOFactory().getColumnIO(layout).getRecordWriter(columns);
    }

    void add(Batch rows, int row) {
      records.startMessage();
      for (int i = 0; i < schema.size(); i++) {
        Encoder.write(records, schema.column(i), i, rows.column(i).get(row));
      }
      records.endMessage();
      rowCount++;
    }

    boolean isFull() {
      return rowCount == GROUP_ROWS
          || (rowCount % 64 == 0 && columns.getBufferedSize() > GROUP_BYTES);
    }

    RowGroup writeTo(CountingOutputStream file) throws IOException {
      records.flush();
      columns.flush();
      List<ColumnChunk> written = new ArrayList<>();
      for (ChunkWriter chunk : chunks.values()) {
        written.add(chunk.writeTo(file));
      }
      columns.close();
      return new RowGroup(
          written,
          written.stream().mapToLong(chunk -> chunk.meta_data.total_uncompressed_size).sum(),
          rowCount);
    }
  }
}
