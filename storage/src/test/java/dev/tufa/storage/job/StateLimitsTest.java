package dev.tufa.storage.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.log.Retention;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StateLimitsTest {
  private final StateLimits limits = new StateLimits(128);
  private final AtomicInteger calls = new AtomicInteger();
  private final StateLimits.Account large = limits.open(calls::incrementAndGet);
  private final StateLimits.Account small = limits.open(() -> {});

  private record Held(long bytes, long movableBytes) implements StateLimits.Usage {}

  private static JobFailure pin(StateLimits.Account account, long bytes) {
    account.note(new Held(bytes, 0));
    return account.check(JobOptions.DEFAULT, 0);
  }

  @Test
  void keysThatCanMoveStopNobodyAndTheLargestMovesThem() {
    small.note(new Held(10, 10));
    large.note(new Held(500, 500));
    assertThat(large.check(JobOptions.DEFAULT, 0)).isNull();
    assertThat(large.allowance()).isEqualTo(32 - 10);
    assertThat(small.allowance()).isGreaterThan(10);
  }

  @Test
  void aRuleAboveAnEqualShareGoesOnBesideOneThatRunsAway() {
    IntStream.range(0, 8).forEach(i -> pin(limits.open(() -> {}), 1));
    assertThat(pin(large, 102)).isNull();
    assertThat(pin(small, 18)).isNull();
    assertThat(pin(small, 19)).isNull();
    assertThat(calls).hasValue(1);
    JobFailure failure = pin(large, 102);
    assertThat(failure.reason()).hasMessageContaining("102 bytes");

    large.clear();
    assertThat(failure.hasPassed().getAsBoolean()).isFalse();
    small.clear();
    assertThat(failure.hasPassed().getAsBoolean()).isTrue();
  }

  @Test
  void theOneThatGrowsStopsBeforeOneOfItsSizeThatDoesNot() {
    assertThat(pin(large, 70)).isNull();
    assertThat(pin(small, 60)).isNotNull();
    assertThat(pin(large, 70)).isNull();
  }

  @Test
  void aStoppedRuleThatKeepsItsStateLeavesTheOthersRoom() {
    assertThat(pin(large, 129)).isNotNull();
    large.freeze();
    assertThat(pin(small, 32)).isNull();
    assertThat(pin(small, 33)).isNotNull();
  }

  @Test
  void soDoesOneWithALimitOfItsOwn() {
    large.note(new Held(150, 0));
    assertThat(large.check(new JobOptions(1, 1, 1, 200, Retention.FOREVER), 0)).isNull();
    assertThat(pin(small, 18)).isNull();
  }
}
