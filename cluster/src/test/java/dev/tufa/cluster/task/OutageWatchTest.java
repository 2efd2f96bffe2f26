package dev.tufa.cluster.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.operator.Outage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutageWatchTest {
  private final List<Outage> told = new ArrayList<>();

  @Test
  void aSourceThatKeepsUpHasNone() {
    OutageWatch watch = new OutageWatch(0, 1, told::add);
    watch.advance(0, 50_000);
    for (long now = 60_000; now < 70_000; now += 500) {
      watch.settle(now - 400, now);
      watch.advance(now, now + 100);
    }
    assertThat(told).isEmpty();
  }

  @Test
  void theTimeWithoutBrokersIsToldBeforeTimersGoOn() {
    OutageWatch watch = new OutageWatch(0, 2, told::add);
    watch.settle(0, 10_000);
    watch.settle(10_100, 10_000);
    watch.settle(10_100, 70_000);
    watch.settle(70_000, 70_100);
    assertThat(told).containsExactly(new Outage(10_100, 70_000, 60_000, false, 2));
  }

  @Test
  void aRestartAndItsBacklogAreToldBeforeTheirRowsInFewParts() {
    OutageWatch watch = new OutageWatch(10_000, 1, told::add);
    long clock = 10_000;
    for (long now = 70_000; now <= 130_000; clock = now, now += 10) {
      watch.advance(clock, now);
      assertThat(told.get(told.size() - 1).end()).isGreaterThanOrEqualTo(now);
    }
    watch.settle(clock, 130_000);
    assertThat(told).hasSizeLessThan(12).allMatch(part -> part.since() == 10_000);
    assertThat(told.get(0).isRestart()).isTrue();
    assertThat(told.stream().mapToLong(Outage::lostMillis).sum())
        .isEqualTo(told.get(told.size() - 1).end() - 10_000);
  }
}
