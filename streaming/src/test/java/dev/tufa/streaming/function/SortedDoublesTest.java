package dev.tufa.streaming.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SortedDoublesTest {
  private static final double[] ODD = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY};

  @Test
  void aFrameThatMovesByManyRowsHoldsWhatSortingItGives() {
    Random random = new Random(1);
    BulkExchange bulk = new BulkExchange();
    for (int trial = 0; trial < 200; trial++) {
      int size = 1 + random.nextInt(trial % 10 == 0 ? 2000 : 200);
      int distinct = 1 + random.nextInt(trial % 2 == 0 ? 8 : 10_000);
      double[] rows = new double[10 * size];
      Arrays.setAll(
          rows,
          row -> random.nextInt(20) == 0 ? ODD[row % ODD.length] : random.nextInt(distinct) - 3);
      SortedDoubles frame = new SortedDoubles();
      Arrays.stream(rows, 0, size).forEach(frame::add);
      for (int start = 0; start + 2 * size <= rows.length; ) {
        int count = 1 + random.nextInt(size);
        frame.replace(rows, start, start + size, count, bulk);
        start += count;
        assertThat(IntStream.range(0, size).mapToDouble(frame::at).toArray())
            .isEqualTo(Arrays.stream(rows, start, start + size).sorted().toArray());
      }
    }
  }
}
