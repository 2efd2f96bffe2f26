package dev.tufa.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.connectors.sink.Progress;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FileDeliveryTest {
  private static final Schema SCHEMA =
      Schema.of(new Column("n", DataType.BIGINT), new Column("tank", DataType.VARCHAR));
  private static final int ROWS = 7;

  private final Disk disk = new Disk();

  /** A file and a position, with a crash after a set number of bytes or saves. */
  private static final class Disk implements AppendOnlyFile, Progress {
    final ByteArrayOutputStream file = new ByteArrayOutputStream();
    int stepsLeft = Integer.MAX_VALUE;
    long offset;
    String note = "";

    private void step() {
      if (stepsLeft-- == 0) {
        throw new IllegalStateException("crash");
      }
    }

    @Override
    public long length() {
      return file.size();
    }

    @Override
    public byte[] read(long position, int count) {
      return Arrays.copyOfRange(file.toByteArray(), (int) position, (int) position + count);
    }

    @Override
    public void append(byte[] bytes, int from, int count) {
      for (int i = from; i < from + count; i++) {
        step();
        file.write(bytes[i]);
      }
    }

    @Override
    public long offset() {
      return offset;
    }

    @Override
    public String note() {
      return note;
    }

    @Override
    public void save(long offset, String note) {
      step();
      this.offset = offset;
      this.note = note;
    }

    @Override
    public void reject(Batch rows, int row, String cause) {
      throw new AssertionError(cause);
    }

    void deliver(int batchRows, int end) throws IOException {
      FileDelivery delivery = new FileDelivery(this, RowWriter::csv, SCHEMA, this);
      while (offset < end) {
        BatchBuilder rows = new BatchBuilder(SCHEMA);
        LongStream.range(offset, Math.min(end, offset + batchRows))
            .forEach(n -> rows.addRow(n, "罐"));
        delivery.deliver(rows.build());
      }
    }

    String text() {
      return file.toString(StandardCharsets.UTF_8);
    }
  }

  @Test
  void aCrashAtAnyByteLeavesEachRowOnceWhateverTheBatches() throws IOException {
    String whole = "n,tank\n0,罐\n1,罐\n2,罐\n3,罐\n4,罐\n5,罐\n6,罐\n";
    for (int steps = 0; steps < whole.getBytes(StandardCharsets.UTF_8).length + 3; steps++) {
      for (int batchRows : List.of(1, 3, ROWS)) {
        Disk crashed = new Disk();
        crashed.stepsLeft = steps;
        assertThatThrownBy(() -> crashed.deliver(4, ROWS)).hasMessage("crash");
        crashed.deliver(batchRows, ROWS);
        assertThat(crashed.text()).as("crash at step %d", steps).isEqualTo(whole);
      }
    }
  }

  @Test
  void whatOthersWroteIsKept() throws IOException {
    disk.file.writeBytes("n,tank\n9,old".getBytes(StandardCharsets.UTF_8));
    disk.deliver(1, 1);
    disk.file.writeBytes("a note".getBytes(StandardCharsets.UTF_8));
    disk.deliver(1, 2);
    assertThat(disk.text()).isEqualTo("n,tank\n9,old\n0,罐\na note\n1,罐\n");
  }

  @Test
  void aRotatedFileStartsWithAHeader() throws IOException {
    disk.deliver(2, 2);
    disk.file.reset();
    disk.deliver(2, 3);
    assertThat(disk.text()).isEqualTo("n,tank\n2,罐\n");
  }
}
