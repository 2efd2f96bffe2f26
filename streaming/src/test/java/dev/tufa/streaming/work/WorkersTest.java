package dev.tufa.streaming.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkersTest {
  private static void runsWhileOthersAreStuck(Executor stuck, Executor free) throws Exception {
    CompletableFuture<Void> release = new CompletableFuture<>();
    List<CompletableFuture<Void>> held =
        Stream.generate(() -> CompletableFuture.runAsync(release::join, stuck))
            .limit(4L * Workers.CORES)
            .toList();
    try {
      assertThat(CompletableFuture.supplyAsync(Workers::isWorker, free).get()).isTrue();
    } finally {
      release.complete(null);
    }
    held.forEach(CompletableFuture::join);
  }

  @Test
  void aRuleNeverWaitsForQueries() throws Exception {
    runsWhileOthersAreStuck(Workers::forQueries, Workers::forRules);
  }

  @Test
  void queriesAlwaysHaveAThread() throws Exception {
    runsWhileOthersAreStuck(Workers::forRules, Workers::forQueries);
  }

  @Test
  void allPartsHaveEndedWhenOneIsFoundToHaveFailed() {
    Set<Integer> done = ConcurrentHashMap.newKeySet();
    assertThatThrownBy(
            () ->
                Workers.shareOut(
                    50,
                    part -> {
                      if (part == 3) {
                        throw new IllegalStateException("part 3");
                      }
                      done.add(part);
                    }))
        .hasMessage("part 3");
    assertThat(done).hasSize(49);
  }
}
