package dev.tufa.udf.score;

import static dev.tufa.udf.score.Series.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Goes on from states of version 1, which the release that used it wrote after 10 and after 3,000
 * rows of {@link #VALUES}. Never write them again.
 */
class StoredModelTest {
  /** Every 15 minutes, with a job from 2:00 to 3:00 that is skipped once. */
  private static final double[] VALUES =
      Series.noisy(3500, 1, i -> i % 96 / 4 == 2 && i / 96 != 35 ? 40 : 0);

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Tokyo"})
  void itKeepsItsSeasonsEvenIfTheyNowFollowAZone(String zone) throws IOException {
    AnomalyOptions options = AnomalyOptions.DEFAULT.inZone(ZoneId.of(zone));
    try (var in =
        new DataInputStream(
            new GZIPInputStream(
                Objects.requireNonNull(getClass().getResourceAsStream("version-1.bin.gz"))))) {
      for (int rows : new int[] {10, 3000}) {
        var detector = new AnomalyDetector(options);
        detector.read(in);
        assertThat(detector.rows()).isEqualTo(rows);
        List<Integer> alarms = new ArrayList<>();
        for (int i = rows; i < VALUES.length; i++) {
          if (detector.add(VALUES[i], i * 15L * MINUTE) && detector.isAnomaly() && i >= 3000) {
            alarms.add(i);
          }
          if (i == 3100) {
            var state = Series.saved(detector::write);
            detector = new AnomalyDetector(options);
            detector.read(state);
          }
        }
        assertThat(alarms).contains(35 * 96 + 8).allMatch(row -> row / 96 == 35);
      }
      assertThat(in.read()).isEqualTo(-1);
    }
  }
}
