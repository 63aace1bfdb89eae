// MobX keeps the summaries of a task board up to date while actions add, edit and remove tasks.
library({
  input: ({ random }) =>
    random.list(7500, () => ({ column: random.int(20), kind: random.int(4), at: random.int(1000), hours: random.int(9) })),
  run(edits, { require, emit }) {
    const { makeAutoObservable, autorun, observable, runInAction } = require("mobx/dist/mobx.cjs.production.min.js");
    class Column {
      tasks = [];
      constructor() {
        makeAutoObservable(this);
      }
      get open() {
        return this.tasks.filter((task) => !task.done);
      }
      get hoursLeft() {
        return this.open.reduce((sum, task) => sum + task.estimate.hours, 0);
      }
      edit({ kind, at, hours }) {
        const task = this.tasks.length > 0 && this.tasks[at % this.tasks.length];
        if (!task || kind < 2) this.tasks.push({ done: false, estimate: { hours }, tags: ["new"] });
        else if (kind === 2) task.done = !task.done;
        else this.tasks.remove(task);
      }
    }
    const columns = Array.from({ length: 20 }, () => new Column());
    const visits = observable.map();
    autorun(() => emit(columns.reduce((sum, column) => sum + column.hoursLeft, 0)));
    autorun(() => emit(Math.max(0, ...visits.values())));
    for (const edit of edits) {
      runInAction(() => {
        columns[edit.column].edit(edit);
        visits.set(edit.column, (visits.get(edit.column) ?? 0) + 1);
      });
    }
  },
});
