//! The locale and the time zone that an embedder chooses.

use cutaway::Engine;

#[test]
fn each_engine_has_its_own_time_zone() {
    let mut engines = ["Asia/Tokyo", "America/Lima"].map(|zone| Engine::builder().time_zone(zone).build().unwrap());
    for _ in 0..2 {
        assert_eq!(engines.each_mut().map(|engine| engine.eval::<i32>("new Date(0).getHours()").unwrap()), [9, 19]);
    }
    assert!(Engine::builder().time_zone("Mars/Olympus").build().is_err());
}

#[cfg(feature = "intl")]
#[test]
fn intl_and_temporal_follow_the_defaults() {
    let mut engine = Engine::builder().locale("sv-SE").time_zone("Asia/Tokyo").build().unwrap();
    let source = "[new Date(0).toLocaleString(), 'ä'.localeCompare('z'), Temporal.Now.timeZoneId()].join()";
    assert_eq!(engine.eval::<String>(source).unwrap(), "1970-01-01 09:00:00,1,Asia/Tokyo");
    assert!(Engine::builder().locale("sv_SE").build().is_err());
}
