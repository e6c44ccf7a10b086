# Loaded through RUBYOPT, before the project's own code. It waits for RSpec or Minitest to be defined, and listens to it.
# recording.cjs describes the form of a recording.
module GoalLoopReporter
  # Starts a recording, and hides the recorder from test runs that the tests start. Nil where one has been started.
  def self.start(runner)
    folder = ENV.delete('GOAL_LOOP_RECORDINGS') or return
    # Not sooner: Bundler must choose the version.
    require 'json'
    path = File.join(folder, "#{(Time.now.to_f * 1000).to_i}-#{Process.pid}")
    @file = File.open("#{path}.jsonl", 'a').tap { |file| file.sync = true }
    write(runner: runner, cwd: Dir.pwd, args: [], env: {}, report: "#{path}.json", bundled: ENV.key?('BUNDLE_GEMFILE'))
    "#{path}.json"
  end

  def self.write(entry)
    @file&.puts(JSON.generate(entry))
  rescue StandardError
    nil # A recording without its end is read as incomplete.
  end

  def self.text(value)
    value.to_s.dup.force_encoding('UTF-8').scrub
  end

  # RSpec's own JSON formatter, as a listener, so that the project's formatters stay as they are.
  module RSpecConfiguration
    def load_spec_files
      if (report = GoalLoopReporter.start('rspec'))
        require 'rspec/core/formatters/json_formatter'
        formatter = RSpec::Core::Formatters::JsonFormatter.new(File.open(report, 'w').tap { |file| file.sync = true })
        reporter.register_listener(formatter, :message, :dump_summary, :stop, :close)
      end
      super
    end
  end

  # Minitest has no output for programs.
  module MinitestReporter
    def start
      @goal_loop_listens = GoalLoopReporter.start('minitest')
      super
    end

    def record(result)
      if @goal_loop_listens
        status = if result.skipped? then 'skipped' elsif result.passed? then 'passed' else 'failed' end
        titles = [result.klass, result.name].map { |title| GoalLoopReporter.text(title) }
        file = File.expand_path(result.source_location.first)
        GoalLoopReporter.write(file: file, titles: titles, status: status, failure: GoalLoopReporter.text(result))
      end
      super
    end

    def report
      GoalLoopReporter.write(end: true) if @goal_loop_listens
      super
    end
  end

  HOOKS = { 'RSpec::Core::Configuration' => RSpecConfiguration, 'Minitest::CompositeReporter' => MinitestReporter }.freeze
  # A class may have a `name` of its own making.
  NAME = Module.instance_method(:name)

  if ENV['GOAL_LOOP_RECORDINGS']
    TracePoint.trace(:end) do |point|
      hook = HOOKS[NAME.bind(point.self).call]
      point.self.prepend(hook) if hook
    end
  end
end
