package dev.tufa.formats.parquet;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import java.nio.channels.FileChannel;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;

/** The values of one column in one row group. */
final class ColumnSource implements Decoding.Sink {
  private final DataType type;
  private final Runnable readRow;
  private Vector values;
  private int row;

  /** {@code chunks} are those of the field's leaves. */
  ColumnSource(FileChannel file, Field field, DataType type, List<ColumnChunk> chunks, long rows) {
    this.type = type;
    values = Vector.of(type, 0);
    MessageType layout = Field.layoutOf(List.of(field));
    PageReadStore pages =
        new PageReadStore() {
          @Override
          public PageReader getPageReader(ColumnDescriptor leaf) {
            return new ChunkReader(file, chunks.get(layout.getColumns().indexOf(leaf)).meta_data);
          }

          @Override
          public long getRowCount() {
            return rows;
          }
        };
    if (field.isLeaf() && chunks.get(0).meta_data.num_values != rows) {
      throw new IllegalArgumentException("a column has another number of rows than its group");
    }
    readRow =
        field.isLeaf()
            ? flat(field, layout.getColumns().get(0), pages)
            : nested(field, layout, pages);
  }

  private Runnable flat(Field field, ColumnDescriptor leaf, PageReadStore pages) {
    ColumnReader reader =
        new ColumnReaderImpl(
            leaf, pages.getPageReader(leaf), Decoding.of(field, this).asPrimitiveConverter(), null);
    int present = leaf.getMaxDefinitionLevel();
    return () -> {
      if (reader.getCurrentDefinitionLevel() == present) {
        reader.writeCurrentValueToConverter();
      } else {
        values.setNull(row);
      }
      reader.consume();
    };
  }

  private Runnable nested(Field field, MessageType layout, PageReadStore pages) {
    GroupConverter root = new Decoding.Members(List.of(field), one -> values.set(row, one.get(0)));
    RecordReader<Boolean> reader =
        new ColumnIOFactory()
            .getColumnIO(layout)
            .getRecordReader(
                pages,
                new RecordMaterializer<Boolean>() {
                  @Override
                  public Boolean getCurrentRecord() {
                    return true;
                  }

                  @Override
                  public GroupConverter getRootConverter() {
                    return root;
                  }
                });
    return reader::read;
  }

  Vector next(int count) {
    values = Vector.of(type, count);
    for (row = 0; row < count; row++) {
      readRow.run();
    }
    return values;
  }

  @Override
  public void set(Object value) {
    values.set(row, value);
  }

  @Override
  public void setLong(long value) {
    ((LongVector) values).values[row] = value;
  }

  @Override
  public void setDouble(double value) {
    ((DoubleVector) values).values[row] = value;
  }
}
