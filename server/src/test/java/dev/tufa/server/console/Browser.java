package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tufa.testing.Prerequisites;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.logging.Level;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.interactions.Pause;
import org.openqa.selenium.interactions.PointerInput;
import org.openqa.selenium.interactions.Sequence;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, which can reach only this machine. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions().setBinary(Prerequisites.program("chromium").toFile());
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1360,1000");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium does not start as root with it on.
    }
    File program = Prerequisites.program("chromedriver").toFile();
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(program)
                .withTimeout(Duration.ofMinutes(2))
                .build(),
            options);
  }

  void open(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  WebElement find(String selector) {
    return eventually().until(() -> driver.findElement(By.cssSelector(selector)), Objects::nonNull);
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** Waits until an element's text holds all these parts. */
  void see(String selector, String... parts) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(driver.findElement(By.cssSelector(selector)).getText()).contains(parts));
  }

  String text(String selector) {
    return find(selector).getText();
  }

  /** Waits for a button or link whose text starts so. */
  WebElement control(String label) {
    String script =
        "return [...document.querySelectorAll('button:enabled, a')].find((it) => it.innerText.startsWith(arguments[0]))";
    return eventually()
        .until(() -> (WebElement) driver.executeScript(script, label), Objects::nonNull);
  }

  void click(String label) {
    eventually().untilAsserted(() -> control(label).click());
  }

  /** Picks an option of the list that has this label. */
  void choose(String label, String option) {
    String path =
        "//select[@aria-label='%s']/option[starts-with(., '%s')]".formatted(label, option);
    eventually().untilAsserted(() -> driver.findElement(By.xpath(path)).click());
  }

  /** Puts a text in the editor, as by pasting. */
  void edit(String text) {
    driver.executeScript(
        "ace.edit(arguments[0]).setValue(arguments[1], 1)", find(".ace_editor"), text);
    driver.executeAsyncScript("requestAnimationFrame(arguments[0])");
  }

  /** Has the page ask again now, as it would within two seconds. */
  void poll() {
    driver.executeScript("import('/console/live.js').then((live) => live.refresh())");
  }

  void reload() {
    driver.navigate().refresh();
  }

  /** Points at the chart, at a share of its width and of its height. */
  void hover(double across, double down) {
    WebElement plot = find(".u-over");
    Dimension size = plot.getSize();
    new Actions(driver, Duration.ZERO)
        .moveToElement(
            plot, (int) ((across - 0.5) * size.width), (int) ((down - 0.5) * size.height))
        .perform();
  }

  /** Makes it a phone of 390 pixels, or undoes that. */
  void setPhone(boolean isPhone) {
    driver.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", isPhone));
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of(
            "width",
            isPhone ? 390 : 0,
            "height",
            isPhone ? 844 : 0,
            "deviceScaleFactor",
            0,
            "mobile",
            isPhone));
  }

  /** Puts a finger on an element's middle, and lifts it so many pixels to the right. */
  void touch(WebElement element, int pixels) {
    driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", element);
    PointerInput finger = new PointerInput(PointerInput.Kind.TOUCH, "finger");
    Sequence stroke =
        new Sequence(finger, 0)
            .addAction(
                finger.createPointerMove(
                    Duration.ZERO, PointerInput.Origin.fromElement(element), 0, 0))
            .addAction(finger.createPointerDown(0));
    for (int moved = 0; moved < pixels; moved += 20) {
      stroke.addAction(
          finger.createPointerMove(Duration.ZERO, PointerInput.Origin.pointer(), 20, 0));
    }
    // A finger that leaves in motion starts a fling, and the next tap would only stop that.
    stroke.addAction(new Pause(finger, Duration.ofMillis(pixels > 0 ? 300 : 0)));
    driver.perform(List.of(stroke.addAction(finger.createPointerUp(0))));
  }

  void setOffline(boolean isOffline) {
    driver.executeCdpCommand("Network.enable", Map.of());
    driver.executeCdpCommand(
        "Network.setBlockedURLs", Map.of("urls", isOffline ? List.of("*") : List.of()));
  }

  void type(String selector, String text) {
    WebElement field = find(selector);
    field.clear();
    field.sendKeys(text);
  }

  /** Waits until the first chart has pixels in one of the style sheet's colours. */
  void seeColour(String name) {
    eventually().until(() -> !columnsIn(name).isEmpty());
  }

  /** The shares of the first chart's width at which it has a colour. */
  List<Double> columnsIn(String name) {
    String script =
        """
        const colour = getComputedStyle(document.body).getPropertyValue('--' + arguments[0]);
        const [red, green, blue] = colour.match(/\\w\\w/g).map((digits) => parseInt(digits, 16));
        const canvas = document.querySelector('canvas');
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const plot = document.querySelector('.u-over');
        const columns = new Set();
        for (let i = 0; i < data.length; i += 4) {
          const isNear = Math.hypot(data[i] - red, data[i + 1] - green, data[i + 2] - blue) < 5;
          if (isNear && data[i + 3] > 100) columns.add(((i / 4) % canvas.width - plot.offsetLeft) / plot.clientWidth);
        }
        return [...columns];
        """;
    return ((List<?>) driver.executeScript(script, name))
        .stream().map(share -> ((Number) share).doubleValue()).toList();
  }

  /** What scripts and the content policy have complained of since the last call. */
  List<String> scriptErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().equals(Level.SEVERE))
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(30))
        .atMost(Duration.ofSeconds(Long.getLong("patience", 90)))
        .ignoreExceptions();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
